"""What a designer does with a flow: publishing it, and trying it by voice."""
