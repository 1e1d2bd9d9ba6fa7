"""Rules about the shape of the package."""

import pkgutil

import ssp_nengo as ssp


def test_no_module_shadows_an_experiment():
    modules = {module.name for module in pkgutil.iter_modules(ssp.experiments.__path__)}
    assert not modules & set(ssp.experiments.__all__)
