"""The networks, in torch. Each turns what `inputs` reads into emission scores."""
