"""Parts that pages and endpoints of every app are made from."""
