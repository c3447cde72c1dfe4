"""What a designer does with a flow: publishing it."""
