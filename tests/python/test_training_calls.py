import banp
import numpy as np
import pytest


def lines(rng, points):
    x = rng.uniform(-1, 1, points)
    return x, rng.normal() * x + rng.normal(0, 0.05, points)


@pytest.mark.parametrize("settings", [{"loss": "pb", "steps": 600}, {"latent_size": 12, "steps": 60}])
def test_a_generator_teaches_its_family(settings):
    model = banp.train(family=lines, points=16, **settings)
    x = np.array([-0.8, -0.3, 0.4, 0.9])
    assert model.posterior(x, x).predict(0.7).mean.item() == pytest.approx(0.7, abs=0.2)


def test_a_generator_gives_the_same_model_on_any_threads():
    one, two = (banp.train(family=lines, loss="pb", steps=5, threads=threads) for threads in (1, 2))
    assert one.to_bytes() == two.to_bytes()


def test_a_generator_s_faults_reach_the_caller():
    def failing(rng, points):
        return lines(rng, points) if rng.random() < 0.9 else 1 / 0

    def widening(rng, points):
        return rng.random((points, 1 + (rng.random() > 0.9))), rng.random(points)

    with pytest.raises(ZeroDivisionError):
        banp.train(family=failing, loss="pb", steps=50)
    with pytest.raises(ValueError, match=r"generator's x has shape \(64, 2\)"):
        banp.train(family=widening, loss="pb", steps=50)
    with pytest.raises(ValueError, match=r"asked for 64 points.*\(3,\)"):
        banp.train(family=lambda rng, points: lines(rng, 3))


def test_a_stopped_run_resumes_to_the_same_model(growth, roles, tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    options = {**roles, "loss": "pb", "steps": 300, "checkpoint": tmp_path / "state"}
    with pytest.raises(KeyboardInterrupt):
        banp.train(growth, **options, progress=stop)
    assert (tmp_path / "state").exists()
    assert banp.train(growth, **options, resume=True).to_bytes() == banp.train(growth, **options).to_bytes()
    assert not (tmp_path / "state").exists()


def test_training_goes_on_from_a_model(model, growth):
    more = banp.train(growth.replace("rich", "lavish"), start_from=model, steps=5)
    assert set(more.grid(["day=1", "diet"])["diet"]) == {"lean", "rich", "lavish"}
    arrays = {"x": growth[["day", "diet"]].to_numpy(), "y": growth.weight, "task": growth.cell}
    assert banp.train(**arrays, start_from=model, steps=5).inputs == model.inputs


def test_cross_validation_holds_out_groups(growth, roles):
    growth["litter"] = growth.index // 48
    scores = banp.cross_validate(growth, **roles, group="litter", folds=2, loss="pb", steps=20, sizes=[2])
    assert (scores["tasks"], scores["groups"], scores["folds"]) == (40, 10, 2)


def test_progress_is_a_bar_only_where_it_is_wanted(growth, roles, capsys):
    banp.train(growth, **roles, loss="pb", steps=20)
    assert capsys.readouterr().err == ""
    banp.train(growth, **roles, loss="pb", steps=20, progress=True)
    assert "/20  loss" in capsys.readouterr().err
