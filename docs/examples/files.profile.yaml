# A profile for @modelcontextprotocol/server-filesystem. The server marks its
# own reads, so they need no entry.
version: 1
matches: secure-filesystem-server
stateless: true
notes: Paths must lie inside the folders that list_allowed_directories gives. Nothing can be deleted.

tools:
  write_file:
    effect: write
    says: Write ${{ args.path }}
    notes: Replaces the whole file. Writing a new file cannot be undone.
    state:
      call: read_text_file
      with:
        path: ${{ args.path }}
      value: result.content
      becomes: args.content
    undo:
      # U+FFFD stands for bytes that were not UTF-8, which writing back would damage.
      if: not (before contains "\uFFFD")
      call: write_file
      with:
        path: ${{ args.path }}
        content: ${{ before }}

  edit_file:
    effect: write
    read_if: args.dryRun ?? false
    says: Edit ${{ args.path }}

  move_file:
    effect: write
    says: Move ${{ args.source }} to ${{ args.destination }}
    undo:
      call: move_file
      with:
        source: ${{ args.destination }}
        destination: ${{ args.source }}

  create_directory:
    effect: write
    says: Create the folder ${{ args.path }}

  read_multiple_files:
    # A file that cannot be read is only a line in the text of a success.
    failed_if: 'any(args.paths, result.content contains (#) + ": Error - ")'
