"""Bounds that keep a step quick and small, whatever the agent writes."""

MAX_REPLY_CHARS = 262_144
MAX_CALLS = 64
MAX_JSON_DEPTH = 32
# Far above any real quantity, yet the product of a few such numbers is still a finite float.
MAX_NUMBER = 1e50

# For the arguments of all the calls that add records to a world, in one episode. Each call is
# charged for the rest of its record too.
MAX_STORED_CHARS = 200_000
RECORD_CHARS = 200

MAX_OBSERVATION_CHARS = 1_048_576
# Half of an observation, which leaves room for hints and the next request.
MAX_RESULT_CHARS = MAX_OBSERVATION_CHARS // 2
# For the calls of one step. A call may read all that the agent has put in the world and still give a short
# result, as `diff` of two equal files does, so each is charged for that much.
MAX_READ_CHARS = 2_000_000
