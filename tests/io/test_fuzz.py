"""Damage each kind of file at random: reading gives a table or a message, and nothing else.

RTLDA_FUZZ_ROUNDS and RTLDA_FUZZ_SEED make a longer or another run.
"""

import faulthandler
import io
import os
import random
import re
import zipfile

import made
import pytest
from made import LABELS, ROWS, SAMPLES, SHEET, text

import rtlda_cli as rtlda
from rtlda_cli.io import table

ROUNDS = int(os.environ.get("RTLDA_FUZZ_ROUNDS", 40))
SEED = os.environ.get("RTLDA_FUZZ_SEED", "0")
HANG = 60  # seconds for one small file, after which the run ends and shows where it was
TOKENS = [
    *(character.encode() for character in "\t\n\r,; \"'\\%#!^@{}=|.-0²٣\ufeff\x0b\x85"),
    *b'NA --- 1.255 1,5 1e999 2000000000 class gene sample patient ID_REF __no_feature "" \\" \\ud800'.split(),
    b"9" * 5000,
    b"",
]


def saved_table():
    out = io.BytesIO()
    table.write(rtlda.select(rtlda.preprocess(made.frame(made.X).assign(**{"class": LABELS}), preset="none"), k=3), out)
    return out.getvalue()


def lines(rows, separator="\t"):
    return text(rows, separator).encode()


COUNTS = [[gene, round(10 * values[0])] for gene, *values in ROWS[1:]]
MEASURES = [[gene, *(cell for value in values for cell in (value, 0.01))] for gene, *values in ROWS[1:]]
TABLES = made.formats() | {
    "quoted": lines([[f'"{row[0]}"', '"two,\nlines"', *row[1:]] for row in ROWS], ","),
    "spaces": lines([SAMPLES, *([f'"{row[0]}"', *row[1:]] for row in ROWS[1:])], " "),
    "in rows": lines(zip(["sample", *SAMPLES], ["class", *LABELS], *ROWS[1:]), ";"),
    "htseq": lines([*COUNTS, ["__no_feature", 900], ["__ambiguous", 80]]),
    "star": lines([[*row, 1, 2] for row in [["N_unmapped", 900], ["N_noFeature", 80], *COUNTS]]),
    "salmon": lines(
        [["Name", "Length", "EffectiveLength", "TPM", "NumReads"], *([g, 90, 80.5, 1.5, n] for g, n in COUNTS)]
    ),
    "illumina": lines(
        [["ID_REF", *(f"{s}.{m}" for s in SAMPLES for m in ("AVG_Signal", "Detection Pval"))], *MEASURES]
    ),
    "mage-tab": lines(
        [
            ["Hybridization REF", *(s for s in SAMPLES for _ in "12")],
            ["Reporter REF", *["VALUE", "error"] * 9],
            *MEASURES,
        ]
    ),
    "orange": lines(
        zip(
            ["name", "string", "meta", *SAMPLES],
            ["y", "d", "class", *LABELS],
            *([g, "c", "", *v] for g, *v in ROWS[1:]),
        )
    ),
    "rtlda": saved_table(),
}
SHEETS = {
    "sheet": lines(SHEET, ","),
    "cls": b"9 2 1\n# ALL AML\n0 0 0 0 0 1 1 1 1\n",
    "series": TABLES["series"],
    "workbook": made.workbook(a=SHEET),
    "sdrf": lines([["Source Name", "Label", "Factor Value[disease]"], *([s, "Cy3", y] for s, y in SHEET[1:])]),
    "cbioportal": lines(
        [["#Id", "Type"], ["#Id", "Type"], ["#STRING", "STRING"], ["#1", 1], ["SAMPLE_ID", "TYPE"], *SHEET[1:]]
    ),
}
GENE_TABLES = {
    "platform": b"#ID = probe\n" + lines([["ID", "Gene Symbol"], *([row[0], "A /// B"] for row in ROWS[1:])])
}


def damaged_text(content, chance):
    """A few changes, each to one character, one cell, one line, or all the cells that are alike."""
    for _ in range(chance.randint(1, 3)):
        pattern = chance.choice([rb"(?s).", rb'[^\s,;<>"]+', rb'[^\s,;<>"]+', rb"[^\n>]+[\n>]?"])
        parts = list(re.finditer(pattern, content))
        if not parts:
            break
        part = parts[int(chance.random() ** 3 * len(parts))]  # most structure is near the top
        before, after, token = content[: part.start()], content[part.end() :], chance.choice(TOKENS)
        content = chance.choice(
            [
                before,
                before + after,
                before + token + after,
                before + token + part[0] + after,
                before + 2 * part[0] + after,
                before + chance.choice(parts)[0] + after,
                content.replace(part[0], token[:20]),
            ]
        )
    return content


def damaged(content, chance):
    """A workbook is damaged inside, since the archive's checksums would catch anything else."""
    if not content.startswith(b"PK"):
        return damaged_text(content, chance)
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(out, "w") as after:
        target = chance.choice(["xl/worksheets/sheet1.xml", "xl/worksheets/sheet1.xml", "xl/workbook.xml"])
        for name in before.namelist():
            after.writestr(name, damaged_text(before.read(name), chance) if name == target else before.read(name))
    return out.getvalue()


CASES = {"file": TABLES, "labels": SHEETS, "genes": GENE_TABLES}


@pytest.mark.parametrize(("role", "name"), [(role, name) for role, files in CASES.items() for name in files])
def test_fuzz(put, role, name):
    matrix = put("matrix", text(ROWS))
    for round_ in range(ROUNDS):
        path = put("damaged", damaged(CASES[role][name], random.Random(f"{SEED} {name} {round_}")))
        faulthandler.dump_traceback_later(HANG, exit=True, file=2)
        try:
            data = rtlda.read(path) if role == "file" else rtlda.read(matrix, **{role: path})
        except rtlda.RtldaError as error:
            assert len(str(error)) > 20
        else:
            assert data.values.shape == (len(data.samples), len(data.genes))
            assert {len(cells) for cells in data.sample_info.values()} <= {len(data.samples)}
            assert {len(cells) for cells in data.gene_info.values()} <= {len(data.genes)}
        finally:
            faulthandler.cancel_dump_traceback_later()
