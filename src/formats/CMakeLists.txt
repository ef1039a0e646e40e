gnomon_folder(USES query)
