"""`libsampler proxy`: the loop guard, in front of any OpenAI-compatible server.

    client <-> server -> exchange <-> upstream <-> the model's server
                            |
                    reply: events in (sse, chunks), a TextDetector for each choice, safe events out

`exchange` leads one request through its attempts, whose bodies `rewriting` makes. `ending` finishes
a reply that was cut, `outlets` and `whole` give it the form that the client asked for, and
`monitor` counts and logs. What is a loop, and what is safe to show, is decided in C.
"""
