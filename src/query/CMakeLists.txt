gnomon_folder(USES model)
