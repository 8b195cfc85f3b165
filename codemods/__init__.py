"""The codemods, one a file, in folders by kind."""
