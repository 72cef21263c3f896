from tests.simulation import Simulation


def test_three_clones_end_up_the_same(tmp_path):
    simulation = Simulation(tmp_path, seed=1)
    simulation.run(100)
    assert simulation.forgotten and simulation.removed
