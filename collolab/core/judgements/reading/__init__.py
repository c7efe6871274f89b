"""The stages by which a file of ratings is read: sheet, headings, layout and answers."""
