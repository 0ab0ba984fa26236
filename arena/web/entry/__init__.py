"""The pages by which people enter a competition. They need a server, so no report has them."""
