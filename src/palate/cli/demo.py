"""`palate demo`."""

from palate.cli import terminal

MODELS = ("blend", "itfa", "bias")


def demo() -> None:
    """See Palate at work on simulated ratings. It needs no files and no network."""
    from palate.data.simulator import simulate
    from palate.evaluation import evaluate
    from palate.evaluation.exhibits import describe

    terminal.say("This demo runs on simulated data: the people and the films are invented.")
    ratings, items = simulate()
    terminal.say(describe(ratings.summary()))
    terminal.say("Each model predicts every rating from those before it, and then learns it.")
    terminal.show(evaluate(ratings, MODELS, items=items).sheets()[0])
    terminal.say("\nFor real data, give a file of your own, or let Palate download MovieLens:\n")
    terminal.say("    palate evaluate ml-100k " + " ".join(f"--model {name}" for name in MODELS))
