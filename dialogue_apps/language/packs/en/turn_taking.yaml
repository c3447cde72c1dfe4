# What a listener says to show that they are still there.
backchannels: [uh, huh, uhhuh, um, hm, hmm, mm, mhm, mmhm, mmhmm, ah, oh, yeah, yes, yep, ok, okay,
  right, alright, sure, i, see]
# Said over an item of a spoken list, to pick it.
pointers: [that one, this one, that, this, stop, there, that one please, this one please]
# Said after an echo, to put it right.
corrections: ["no", nope]
