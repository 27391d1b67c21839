"""What comes next: the items that a person is likely to pick up, and then to like.

The ranker follows every pick, whether rated or only seen. `links` and `trends` put forward a
`shortlist`, the `mix` learns online how to score it, and `lists` orders it with predicted ratings.
"""
