gnomon_folder(USES syntax)
