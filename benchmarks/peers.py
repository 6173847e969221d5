"""scikit-learn's quickest stock route, with selection inside the folds.

peers.py DATA KS [--folds N]

With --folds, only the first N folds run, and the seconds that the others would add are printed.
"""

import argparse
import time
from itertools import islice

import numpy as np
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline

parser = argparse.ArgumentParser()
parser.add_argument("data")
parser.add_argument("ks")
parser.add_argument("--folds", type=int)
args = parser.parse_args()

if args.data.endswith(".npz"):
    X, y = np.load(args.data).values()
else:
    import pandas as pd

    X = pd.read_csv(args.data, sep="\t", index_col=0).to_numpy().T.copy()
    y = pd.read_csv(args.data.replace(".tsv", ".labels.csv"))["class"].to_numpy() == "c1"

folds = list(islice(LeaveOneOut().split(X), args.folds))
if args.ks == "auto":
    pipeline = make_pipeline(SelectKBest(f_classif), RidgeClassifier())
    grid = {"selectkbest__k": [10, 20, 50, 100, 200, 500, 1000, 2000, "all"]}
    models = [GridSearchCV(pipeline, grid, cv=5)]
else:
    models = [make_pipeline(SelectKBest(f_classif, k=int(k)), RidgeClassifier()) for k in args.ks.split(",")]

start = time.perf_counter()
for model in models:
    cross_val_score(model, X, y, cv=folds)
print("extra", (time.perf_counter() - start) * (len(X) / len(folds) - 1))
