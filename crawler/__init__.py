"""Collect terms and text from MediaWiki sites, Wikidata and HTML sites. Only this package touches the network."""
