"""The exporters write runs, slide decks, worksheets and quantized images to files."""
