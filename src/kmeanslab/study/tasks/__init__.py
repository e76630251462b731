"""The work of each rule: functions of output paths, input paths and plain settings.

A job is redone when any module that its task imports changes, so each kind of work has its own.
"""
