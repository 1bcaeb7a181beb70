import matplotlib.pyplot as plt
import pytest

from p2pcredit import plots, studies


@pytest.fixture
def record():
    yield studies.load_record("thesis", "bondora-prepared")
    plt.close("all")


def test_each_panel_shows_its_own_classifier_and_score(record):
    axes = plots.plot_selection_curves(record["curves"], title="")
    rows = record["curves"].query("model == 'tree' and arm == 'forward'")
    for ax, protocol, score in zip(
        axes[2], ["as published", "fair"], ["accuracy", "auc"], strict=True
    ):
        drawn = {line.get_label(): line.get_ydata() for line in ax.lines}
        assert list(drawn["forward"]) == rows.loc[rows["protocol"] == protocol, score].tolist()


def test_each_change_is_drawn_beside_its_classifier(record):
    table = record["before_after"].query("specification == 'by AUC'")
    ax = plots.plot_before_after(table, title="")
    names = [label.get_text() for label in ax.get_yticklabels()]
    points = next(line for line in ax.lines if line.get_label() == "MRMR").get_xydata()
    expected = table.query("arm == 'MRMR'").set_index("model")["difference"].to_dict()
    assert {names[round(height)]: change for change, height in points} == expected
