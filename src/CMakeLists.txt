gnomon_add_every_folder()
