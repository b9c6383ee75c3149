"""Child processes, which do all of a request's work that grows with a user's data.

A handler picks a `Lane`, and gives it a function whose first argument is a `Workspace`. The function runs in
an idle `Child`, under the lane's caps on time and memory. New children come from the `Forker`.
"""
