"""The 3D view. It travels as widget state: no server, no extra port."""

from lab.ui.view.widget import View, compare, view_ik

__all__ = ["View", "compare", "view_ik"]
