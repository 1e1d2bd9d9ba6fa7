from .simulator import Simulator as Simulator
