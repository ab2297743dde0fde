"""From a token decoder's steps to text: beams, samples, and mixtures of decoders."""
