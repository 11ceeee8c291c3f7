"""The control room's screens.

A screen is rendered in one place, on the server: `frame.render_frame`. The page holds its first
frame, and the socket pushes each later one, shared by every browser that shows the same screen.
"""
