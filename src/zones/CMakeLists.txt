gnomon_folder(USES dbm product)
