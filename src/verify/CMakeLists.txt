gnomon_folder(USES tctl symbolic evidence formats uml_time)
