"""Running other people's notebooks: a warm template, and one confined child for each.

Start with `processes`, the grader's end, which holds a child to its `settings` as `usage`
measures them. The rest runs in the other processes:

- `template` forks each child, and `confinement` confines it, with `namespaces` and `readable`.
- `child` answers the grader's requests, for a student's notebook or as the `marker`.
- `shell` runs the cells, and `figures` draws their plots.
"""
