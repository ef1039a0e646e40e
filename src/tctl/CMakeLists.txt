gnomon_folder(USES backward query)
