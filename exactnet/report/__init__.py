"""Results for people: Markdown, HTML and figures. Nothing here decides a verdict."""
