// Holds: once the clock has been reset in A, C cannot be reached in under 2.
not_within_2: AG ((A && x == 0) imply !EF[<2] C)

// Fails: it can be reached in under 4, and the trace shows how.
not_within_4: AG ((A && x == 0) imply !EF[<4] C)
