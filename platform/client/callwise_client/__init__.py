"""What a program needs to read a callwise policy. It depends on nothing else in callwise."""
