"""Writes holidays.tsv.gz from python-holidays 0.93 (MIT licence; github.com/vacanza/holidays).

    pip install holidays==0.93 && python generate_holidays.py

A row has the codes that share it, a holiday's name, and its days, each
as the distance from the one before and the first from 1950-01-01.
"""

import gzip
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from pathlib import Path

import holidays
from dateutil.easter import easter

Days = dict[str, set[date]]  # by the holiday's name

YEARS = range(1950, 2101)
COUNTRIES = """AR AT AU BE BG BJ BR CA CH CN CY CZ DE DK EE ES FI FR GB GR HR HU ID IE IN IS IT JP KE KR LT LU LV
    MT MW MX NC NL NO NZ PL PT RO RS RU SA SE SI SK TH TR UA US ZA""".split()
REGIONS = {
    "AU": "ACT NSW NT QLD SA TAS VIC WA",
    "CH": "AG AI AR BE BL BS FR GE GL GR JU LU NE NW OW SG SH SO SZ TG TI UR VD VS ZG ZH",
    "DE": "BB BE BW BY HB HE HH MV NI NW RP SH SL SN ST TH",
}
# Days that most of a country takes off, though its law does not make them public holidays.
CUSTOMARY = {
    "BR": ("optional", "Carnival|Corpus Christi"),
    "CA": ("government", ""),
    "DK": ("optional", "Constitution"),
    "IN": ("optional", "Holi$"),
    "IS": ("half_day", ""),
    "NL": ("optional", ""),
    "SE": ("de_facto", ""),
}


def by_name(calendar: holidays.HolidayBase, pattern: str = "") -> Days:
    """Returns each holiday's days, observed ones included."""
    days = defaultdict(set)
    for day in calendar:
        for name in calendar.get_list(day):
            name = re.sub(r" \((observed|estimated|substituted|in lieu|from ).*|^Alternative holiday for ", "", name)
            if name != "Sunday" and day.year in YEARS and re.search(pattern, name):
                days[name].add(day)
    return days


def listed(country: str, region: str | None = None, category: str = "public", pattern: str = "") -> Days:
    calendar = holidays.country_holidays(country, region, YEARS, language="en_US", categories=category)
    return by_name(calendar, pattern)


def merged(days: Days, more: Days) -> Days:
    taken = set().union(*days.values())
    for name in more:
        days[name] |= more[name] - taken
    return days


def carried_back(days: Days) -> Days:
    """Repeats the fixed days and those of Easter in the years before a list begins."""
    first = min(min(own) for own in days.values() if own).year
    for own in days.values():
        early = [day for day in own if day.year < first + 4]
        for (month, number), n in Counter((day.month, day.day) for day in early).items():
            own.update(date(year, month, number) for year in range(YEARS[0], first) if n >= 3)
        for distance, n in Counter(day - easter(day.year) for day in early).items():
            own.update(easter(year) + distance for year in range(YEARS[0], first) if n >= 3)
    return days


def in_most_states(country: str) -> Days:
    states = [listed(country, region) for region in REGIONS[country].split()]
    counts = Counter(day for state in states for day in set().union(*state.values()))
    return {name: {day for day in own if counts[day] >= len(states) - 1} for name, own in states[1].items()}


def calendars() -> Iterator[tuple[str, Days]]:
    for country in COUNTRIES:
        days = listed(country, "ENG" if country == "GB" else None)
        if country in CUSTOMARY:
            days = merged(days, listed(country, None, *CUSTOMARY[country]))
        if country == "AU":
            days = merged(days, in_most_states(country))
        if country == "CA":
            days = merged(days, listed(country, "ON", "optional", "Civic"))
        yield country, carried_back(days)
        for region in REGIONS.get(country, "").split():
            yield f"{country}-{region}", carried_back(listed(country, region))
    yield "ECB", carried_back(by_name(holidays.financial_holidays("ECB", years=YEARS, language="en_US")))


warnings.simplefilter("ignore")  # of the years for which a lunar calendar has no dates
rows = defaultdict(list)
for code, days in calendars():
    for name, own in days.items():
        numbers = [date(YEARS[0], 1, 1).toordinal(), *sorted(day.toordinal() for day in own)]
        if own:
            rows[name, " ".join(str(b - a) for a, b in pairwise(numbers))].append(code)
text = "".join(f"{' '.join(codes)}\t{name}\t{days}\n" for (name, days), codes in sorted(rows.items()))
Path(__file__).with_name("holidays.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
