"""What each rule does: functions of an output path, input paths and plain settings.

A job is redone when any module that its task imports changes, so each kind of work has its own.
"""
