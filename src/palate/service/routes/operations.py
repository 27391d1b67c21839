"""What an operator asks."""

from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from palate.service import replies
from palate.service.live import Service
from palate.service.metrics import REGISTRY


async def live(service: Service) -> replies.Status:
    """The process is answering."""
    return replies.Status("live")


async def ready(service: Service) -> replies.Status:
    """The model is restored and its kernels are warm. Until then, this gives 503."""
    service.require_started()
    return replies.Status("ready")


async def refit(service: Service) -> replies.Status:
    """Start a refit and a snapshot now, in the background. `/v1/stats` counts those done."""
    service.refits.asked = True
    return replies.Status("refitting")


async def stats(service: Service) -> replies.Stats:
    """What the service holds, and how well it has predicted the ratings that it was sent."""
    follower, refits = service.follower, service.refits
    return replies.Stats(
        **service.recommender.counts(),
        scale=(service.recommender.scale.low, service.recommender.scale.high),
        model=service.model.name,
        simulated=service.simulated,
        position=follower.replica.place.position,
        refits=refits.done,
        refitting=refits.running or refits.asked,
        accuracy=replies.Accuracy(**vars(follower.accuracy.score()), curve=follower.accuracy.curve),
    )


async def metrics(service: Service) -> PlainTextResponse:
    """Metrics in Prometheus's text format."""
    return PlainTextResponse(generate_latest(REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4)
