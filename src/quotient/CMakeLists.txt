gnomon_folder(USES backward lts)
