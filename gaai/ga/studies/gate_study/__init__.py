"""The measurements behind the lessons on GA's exam and on ours, and how each is printed."""
