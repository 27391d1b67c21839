"""Everything that a caller can see of a recommender, to compare two of them."""

LATER = 1.8e9


def behaviour(rec, users=("1", "2", "ann", "nobody")):
    items = [str(item) for item in range(1, 300, 23)]
    return [
        (
            [rec.predict(user, item, LATER) for item in items],
            rec.recommend(user, at=LATER),
            rec.timeline(user),
        )
        for user in users
    ]


def saved_bytes(rec):
    header, blobs = rec.__getstate__()
    return header, {name: blob.tobytes() for name, blob in blobs.items()}


def ids(listed):
    return [found.item for found in listed]
