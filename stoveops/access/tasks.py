from stoveops.celery import app


@app.task
def refresh_directory_account(user_id: int) -> None:
    from stoveops.access.directory import DirectoryBackend  # only a site with a directory has it

    DirectoryBackend().refresh(user_id)
