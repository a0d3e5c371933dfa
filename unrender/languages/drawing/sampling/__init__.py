"""Makes training examples: `scenes` samples the calls, and `hand` draws them as a person might.

A scene is of one or two kinds, from `graphs` and `patterns`. They add calls through a `SceneBuilder`, which drops any
call that `legibility` refuses.
"""
