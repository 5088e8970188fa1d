"""The citation graph and its walks. networkx is loaded only by what needs it."""
