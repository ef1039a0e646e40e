gnomon_folder(USES dbm reductions)
