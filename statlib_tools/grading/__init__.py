"""The teacher's side of an assignment: release it, collect it, run it, mark it, report on it.

Start with `commands`, and follow `grade` into `batch`. docs/reference/grading.md says which
process holds what.

- Setting: `source` reads the teacher's notebook, `starting` writes a first one, `releasing` and
  `wheel` make the handout, and `gradescope` an autograder.
- Collecting: `uploads` opens a download; `platforms`, `roster` and `collecting` say whose each
  file is; `notebooks` and `own_modules` read it; `updating` decides what must be run again.
- Running: `workers` gives each submission to a `grader`, whose `run` takes it through a
  confined process of the package `running`.
- Marks: `store` keeps them, `gradebook` and `rows` lay the teacher's over them, and
  `marking_page` is where the teacher gives them.
- Reports: `sheets` and `pages`, with `markup` for students' text, `notices` for what went wrong,
  and `leads` for signs of copying.
"""
