gnomon_folder(USES base)
