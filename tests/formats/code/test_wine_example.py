import json
import shutil
import subprocess
import sys

import pytest

from tests.paths import EXAMPLES


@pytest.mark.libraries
def test_alone_in_an_empty_folder_it_gives_the_score_of_plain_scikit_learn(tmp_path):
    from sklearn import datasets, model_selection, pipeline, preprocessing, svm

    parts = model_selection.train_test_split(*datasets.load_wine(return_X_y=True), test_size=0.4, random_state=1)
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC(C=0.1)).fit(parts[0], parts[2])
    shutil.copy(EXAMPLES / "wine.flow.json", tmp_path)
    command = [sys.executable, "-m", "jupyter", "blocks", "run", "wine.flow.json"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 1 and "--trust" in refused.stderr
    printed = subprocess.check_output([*command, "--trust"], cwd=tmp_path)
    assert json.loads(printed) == {"accuracy": [round(model.score(parts[1], parts[3]), 4)]}
