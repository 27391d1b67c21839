"""Readable titles for invented films, in words that suit their first genre."""

import numpy as np
import polars as pl

from palate.compiled import Indices

# Each genre's share of the films, and nouns for its titles.
GENRES = {
    "Drama": (20, "Letters Inheritance Orchard Promise Daughter Verdict Harvest Tenant"),
    "Comedy": (16, "Wedding Roommate Holiday Mix-Up Picnic Reunion Landlord Bake-Off"),
    "Thriller": (9, "Witness Signal Informant Dossier Ransom Cipher Stranger Deadline"),
    "Action": (9, "Pursuit Strike Convoy Reckoning Protocol Getaway Siege Vendetta"),
    "Romance": (8, "Waltz Serenade Postcard Courtship Rendezvous Bouquet Embrace Vow"),
    "Horror": (6, "Cellar Haunting Ritual Scarecrow Crypt Whisper Lodger Séance"),
    "Crime": (6, "Heist Alibi Syndicate Forger Racket Precinct Accomplice Ledger"),
    "Adventure": (6, "Expedition Voyage Compass Summit Caravan Treasure Crossing Atlas"),
    "Sci-Fi": (5, "Orbit Android Nebula Colony Paradox Beacon Starship Singularity"),
    "Fantasy": (4, "Dragon Kingdom Amulet Sorceress Labyrinth Griffin Crown Oracle"),
    "Documentary": (4, "Archive Glacier Migration Experiment Census Reef Trial Testimony"),
    "Animation": (3, "Penguin Balloon Teapot Hedgehog Firefly Robot Dumpling Otter"),
    "War": (2, "Battalion Armistice Trench Bridgehead Medic Airlift Garrison Retreat"),
    "Western": (2, "Outlaw Stagecoach Canyon Marshal Prairie Saloon Drifter Stampede"),
}
ADJECTIVES = (
    "Amber Bitter Borrowed Broken Burning Copper Crimson Crooked Distant Eleventh Endless Final "
    "Forgotten Frozen Gentle Gilded Hidden Hollow Impossible Iron Last Little Lonely Lucky "
    "Midnight Northern Paper Patient Quiet Reluctant Restless Scarlet Second Silent Silver "
    "Sleepless Stolen Unlikely Velvet Wandering"
)
PLACES = (
    "Ashgrove Bellmarsh Brackwater Coldharbour Dunmere Eastwick Farrow Glenhallow Harrowgate "
    "Ivybank Juniper Kestrel Larkspur Marrowdale Nettlefield Oakhollow Pellam Quarrytown "
    "Redfern Saltmere Thistledown Umberlea Vesper Windlecombe"
)
PATTERNS = (
    "The {adjective} {noun}",
    "{adjective} {noun}",
    "The {noun} of {place}",
    "{adjective} {noun} at {place}",
)
YEARS = range(1970, 2015)


def invent_titles(first_genres: Indices, rng: np.random.Generator) -> pl.Series:
    """A distinct title, with its year, for each film. A repeat becomes a sequel."""
    count = len(first_genres)
    nouns = [words.split() for _, words in GENRES.values()]
    choices = PATTERNS, ADJECTIVES.split(), PLACES.split(), range(len(nouns[0]))
    draws = [rng.choice(options, count).tolist() for options in choices]
    names = [
        pattern.format(adjective=adjective, place=place, noun=nouns[genre][noun])
        for pattern, adjective, place, noun, genre in zip(*draws, first_genres, strict=True)
    ]
    part = pl.int_range(1, pl.len() + 1).over("name")
    sequel = pl.when(part > 1).then(pl.format(" {}", part)).otherwise(pl.lit(""))
    films = pl.DataFrame({"name": names, "year": rng.choice(YEARS, count)})
    return films.select(title=pl.format("{}{} ({})", "name", sequel, "year")).to_series()
