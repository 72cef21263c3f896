"""One module for each file format. Nothing here touches the disk."""
