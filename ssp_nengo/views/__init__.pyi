from .figures import figure as figure
from .live import Compass as Compass
from .live import HeatMap as HeatMap
from .live import HueWheel as HueWheel
from .live import KernelPlot as KernelPlot
from .live import Ring as Ring
from .navigation import animation as animation
from .report import html_report as html_report
