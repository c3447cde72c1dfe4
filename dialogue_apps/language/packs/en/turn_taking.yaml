# What a listener says to show that they are still there.
murmurs: [uh, huh, uhhuh, um, hm, hmm, mm, mhm, mmhm, mmhmm, ah, oh, i, see]
# These do the same, except over an item of a spoken list, which they pick.
assents: [yeah, "yes", yep, ok, okay, right, alright, sure]
# Said over an item of a spoken list, to pick it.
pointers: [that one, this one, that, this, stop, there, that one please, this one please]
# Said after an echo, to put it right.
corrections: ["no", nope]
