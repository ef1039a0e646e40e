gnomon_folder(USES zones)
