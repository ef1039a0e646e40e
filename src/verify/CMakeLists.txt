gnomon_folder(USES tctl evidence formats uml_time)
