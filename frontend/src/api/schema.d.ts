// Made by `npm run api` from the server's OpenAPI document. Do not edit.
export interface paths {
    "/predict": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Predict
         * @description Masks for boxes or points, or look-alikes of examples. With no prompt, every object that is found.
         */
        post: operations["predict"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/prepare": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Prepare Image
         * @description Gets an image ready for its offers and its first prompt, in the background. Most urgent first.
         */
        post: operations["prepare_image"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/weights": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Weights
         * @description Whether stock SAM can answer. The first call starts the download, if one is needed.
         */
        get: operations["get_weights"];
        put?: never;
        /**
         * Fetch Weights
         * @description Looks for missing weights again.
         */
        post: operations["fetch_weights"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/annotation": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Annotation */
        get: operations["get_annotation"];
        /**
         * Save Annotation
         * @description Replaces the image's objects. Once this has answered, the work is on disk.
         */
        put: operations["save_annotation"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List History
         * @description Newest first.
         */
        get: operations["list_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/history/{revision}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Revision */
        get: operations["get_revision"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/history/{revision}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Restore Revision */
        post: operations["restore_revision"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/review": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Review Image
         * @description Work sent back returns to its author's queue, and is not trained on until it is finished again.
         */
        post: operations["review_image"];
        /**
         * Withdraw Review
         * @description Takes back the caller's verdict, if nothing has happened to the image since.
         */
        delete: operations["withdraw_review"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/images": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Images */
        get: operations["list_images"];
        put?: never;
        /**
         * Upload Image
         * @description Add one file. Many files, and labels, are better sent as an import.
         */
        post: operations["upload_image"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/images/count": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Count Images
         * @description Apart from the listing, because counting visits every match and a page does not.
         */
        get: operations["count_images"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/images/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Image Versions
         * @description The id and `overlay_version` of every match, as a bulk action takes them in `seen`.
         */
        get: operations["list_image_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/cards": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Cards
         * @description As the listing of images, but with one item for each sequence.
         *
         *     A sequence matches `state` by its own state, and the other filters if one of its frames does.
         */
        get: operations["list_cards"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/cards/count": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Count Cards */
        get: operations["count_cards"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/cards/versions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Card Versions */
        get: operations["list_card_versions"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/contributors": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Contributors
         * @description Everyone whom an image is labelled by or assigned to, whether or not they are still a member.
         */
        get: operations["list_contributors"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/images/bulk": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Act On Images
         * @description For reviewers; `delete`, which moves images to the trash, is for admins.
         */
        post: operations["act_on_images"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Image */
        get: operations["get_image"];
        put?: never;
        post?: never;
        /**
         * Delete Image
         * @description Moves it to the trash.
         */
        delete: operations["delete_image"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/neighbours": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Neighbours */
        get: operations["list_neighbours"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/overlay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Overlay
         * @description Use the image's `overlay_url`, whose `v` changes with the labels and so lets the picture be cached.
         */
        get: operations["get_overlay"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/queue/next": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Next Image
         * @description Leases the most useful image: sent back, then assigned, then doubtful, then varied.
         *
         *     A sequence is one item. It is leased as a whole, and gives its next frame until none is left to do.
         */
        post: operations["next_image"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/queue/skips": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Clear Skips
         * @description Lets the images that the caller skipped come again.
         */
        delete: operations["clear_skips"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/lease": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Lease Image
         * @description Keeps the queue from handing this image or its sequence to anyone else. It never blocks a save.
         */
        put: operations["lease_image"];
        post?: never;
        /**
         * Release Image
         * @description A sequence is released by the frame that it was last leased by.
         */
        delete: operations["release_image"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/view": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get View
         * @description The upright 8-bit sRGB picture that coordinates refer to, and that the models see.
         *
         *     A deep image is drawn through its window.
         */
        get: operations["get_view"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/values": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Values
         * @description A deep image's own values: safetensors with `values`, (channels, height, width). Else 204.
         *
         *     It is always sent with `Content-Encoding: gzip`.
         */
        get: operations["get_values"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/pixel-size": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Pixel Size
         * @description The one that measurements use: the file's own, or else the project's.
         */
        get: operations["get_pixel_size"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/thumbnail": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Thumbnail */
        get: operations["get_thumbnail"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/original": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Original
         * @description The file as it arrived: for a frame, its whole video or stack. DICOM, NIfTI and NRRD are withheld.
         */
        get: operations["get_original"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Sequence */
        get: operations["get_sequence"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}/finish": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Finish Sequence
         * @description Says that every object on every frame is marked. Each unfinished frame gets a new revision.
         *
         *     Suggestions stay suggestions, and come back in the queue to be confirmed.
         */
        post: operations["finish_sequence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}/reopen": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reopen Sequence
         * @description Makes finished frames unfinished again. Their objects stay as they are.
         */
        post: operations["reopen_sequence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/images/{image_id}/propagate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Propagate
         * @description Carries this frame's saved objects on to the other frames of its sequence, as suggestions.
         *
         *     An object with no track is given one, without a new revision. The job's `params.tracks` names them.
         */
        post: operations["propagate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}/accept": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Accept Frames
         * @description Confirms the suggestions on a range of frames. Locked objects stay as they are.
         */
        post: operations["accept_frames"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Dismiss Frames
         * @description Removes the suggestions on a range of frames. One that a person prompted, corrected or locked stays.
         */
        post: operations["dismiss_frames"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/window": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Project Window */
        get: operations["get_project_window"];
        /**
         * Set Project Window
         * @description People, stock SAM and new versions see deep images through it. Trained versions keep theirs.
         */
        put: operations["set_project_window"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sequences/{sequence_id}/window": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Sequence Window */
        get: operations["get_sequence_window"];
        /**
         * Set Sequence Window
         * @description For this sequence, it takes the place of the project's.
         */
        put: operations["set_sequence_window"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Projects
         * @description The caller's projects, newest first.
         */
        get: operations["list_projects"];
        put?: never;
        /**
         * Create Project
         * @description Any account may make a project, and becomes its admin.
         */
        post: operations["create_project"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Project */
        get: operations["get_project"];
        put?: never;
        post?: never;
        /**
         * Delete Project
         * @description Moves it to the trash.
         */
        delete: operations["delete_project"];
        options?: never;
        head?: never;
        /** Update Project */
        patch: operations["update_project"];
        trace?: never;
    };
    "/api/projects/{project_id}/classes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Classes */
        get: operations["list_classes"];
        put?: never;
        /** Create Class */
        post: operations["create_class"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/class-usage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Class Usage */
        get: operations["list_class_usage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/classes/{class_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Delete Class
         * @description Moves it to the trash, and its objects with it.
         */
        delete: operations["delete_class"];
        options?: never;
        head?: never;
        /** Update Class */
        patch: operations["update_class"];
        trace?: never;
    };
    "/api/projects/{project_id}/classes/{class_id}/merge": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Merge Class
         * @description Its objects join the other class. Restoring it from the trash parts them again.
         */
        post: operations["merge_class"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/dashboard": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Dashboard
         * @description Days are in UTC. An annotator sees the team's totals, but no other person's figures.
         */
        get: operations["get_dashboard"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/class-sizes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Class Sizes
         * @description Typical areas, from a sample of each class's newest images. A class that is not in it is left out.
         */
        get: operations["list_class_sizes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/trash": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Trash */
        get: operations["get_trash"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/trash/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Restore From Trash
         * @description An image whose name was taken meanwhile comes back as `name (restored ID)`.
         */
        post: operations["restore_from_trash"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/trash/erase": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Erase From Trash
         * @description Erases labels, history and files for good. It touches nothing that is not in the trash.
         */
        post: operations["erase_from_trash"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trash/policy": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Trash Policy */
        get: operations["get_trash_policy"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trash/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Trashed Projects
         * @description Those that the caller is an admin of.
         */
        get: operations["list_trashed_projects"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trash/projects/{project_id}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Restore Project */
        post: operations["restore_project"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trash/projects/{project_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Erase Project
         * @description Erases a trashed project for good, with its images, labels, models and exports.
         */
        delete: operations["erase_project"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Create Import
         * @description Begins an import. Add its files in as many requests as you like, then start it.
         */
        post: operations["create_import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Import Files
         * @description Each part's filename is its relative path. Zips are unpacked. Sending a file again does no harm.
         */
        post: operations["add_import_files"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Discard Import
         * @description Deletes the files of an import that was not started.
         */
        delete: operations["discard_import"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/plans": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Plan Import
         * @description Works out what starting with these options would do, and changes nothing. The import stays open.
         */
        post: operations["plan_import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/plans/{job_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Import Plan
         * @description The plan that this job has made.
         */
        get: operations["get_import_plan"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start Import */
        post: operations["start_import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Import Report
         * @description The whole report of a finished import, with every file that was left out.
         */
        get: operations["get_import_report"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/imports/{import_id}/undo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Undo Import
         * @description Moves the images that it added to the trash, and gives others their earlier labels. Images that were
         *     worked on since stay as they are.
         */
        post: operations["undo_import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/exports": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Create Export */
        post: operations["create_export"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/exports/{job_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Download Export */
        get: operations["download_export"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Jobs
         * @description The project's jobs, newest first.
         */
        get: operations["list_jobs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{job_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Job */
        get: operations["get_job"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{job_id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Cancel Job */
        post: operations["cancel_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/workers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Workers
         * @description Workers, their devices and the queue. Only admins of the server see host names.
         */
        get: operations["list_workers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/train": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Start Training
         * @description The finished job's result lists the versions that it made, and what is live.
         */
        post: operations["start_training"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/prelabel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start Prelabel */
        post: operations["start_prelabel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/methods": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Methods
         * @description The training methods, with their presets and advanced settings.
         */
        get: operations["list_methods"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/retraining": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Retraining */
        get: operations["get_retraining"];
        /**
         * Set Retraining
         * @description Whether the project trains by itself as masks are confirmed.
         */
        put: operations["set_retraining"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/model-report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Model Report */
        get: operations["get_model_report"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Models */
        get: operations["list_models"];
        put?: never;
        /**
         * Upload Model
         * @description Adds a downloaded version. Its classes are matched by name, and missing ones are added.
         */
        post: operations["upload_model"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/roll-back": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Roll Back Models
         * @description Gives slots back to the models that were live before. With none named, it undoes the latest change.
         */
        post: operations["roll_back_models"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/prune": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Prune Models
         * @description Erases old versions for good. Live ones always stay.
         */
        post: operations["prune_models"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/{name}/promote": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Promote Model
         * @description Makes a version live, whatever the gate said. The name `sam` brings stock SAM back.
         */
        post: operations["promote_model"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Delete Model */
        delete: operations["delete_model"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/{name}/worst": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Worst Images
         * @description The held-out images that it did worst on; for an unchecked version, its own training images.
         */
        get: operations["list_worst_images"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/{name}/download": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download Model
         * @description Safetensors weights with their settings and scores. Unpacked, `fewmask_ml.load_predictor` reads it.
         */
        get: operations["download_model"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/models/{name}/onnx": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Download Model Onnx
         * @description An automatic or PNL model as ONNX. The first request converts it, which can take a minute.
         */
        get: operations["download_model_onnx"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/learning": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Learning */
        get: operations["get_learning"];
        /**
         * Switch Learning
         * @description Switching it on also has it learn, at once, from the masks that are there.
         */
        put: operations["switch_learning"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/learning/effort": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Learning Effort
         * @description What labelling has cost, oldest first, over the images that people finished while learning was on.
         */
        get: operations["get_learning_effort"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Auth Status
         * @description Whether the server still needs its first account, and who is signed in.
         */
        get: operations["auth_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Describe Link
         * @description What a set-up, invitation or reset link is for. This does not use it up.
         */
        post: operations["describe_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/setup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Set Up
         * @description Name the first admin and give it a password, with the link that the server printed. Signs in.
         */
        post: operations["set_up"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/join": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Join
         * @description Make an account from an invitation. Signs in.
         */
        post: operations["join"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reset Password
         * @description Choose a new password with a reset link. Signs in, and ends the account's other sessions.
         */
        post: operations["reset_password"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Sign In
         * @description Start a session. Requests that change something must then carry the header `X-Fewmask: 1`.
         */
        post: operations["sign_in"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/sign-out": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Sign Out
         * @description End this session. An API token is not affected.
         */
        post: operations["sign_out"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Me */
        get: operations["get_me"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/auth/password": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Change Password
         * @description Change your own password, and end your other sessions.
         */
        post: operations["change_password"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Users */
        get: operations["list_users"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/users/{user_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /**
         * Update User
         * @description Disabling an account ends its sessions, tokens and links for good. Its work stays.
         */
        patch: operations["update_user"];
        trace?: never;
    };
    "/api/users/{user_id}/reset-link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Create Reset Link
         * @description A link, good for one day, with which this person chooses a new password.
         */
        post: operations["create_reset_link"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Tokens */
        get: operations["list_tokens"];
        put?: never;
        /**
         * Create Token
         * @description A token that can do whatever you can.
         */
        post: operations["create_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/tokens/{token_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke Token */
        delete: operations["revoke_token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/members": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Members */
        get: operations["list_members"];
        put?: never;
        /**
         * Add Member
         * @description Add someone who already has an account.
         */
        post: operations["add_member"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/projects/{project_id}/members/{user_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Remove Member
         * @description Admins remove anybody; anybody may leave. The person's work stays.
         */
        delete: operations["remove_member"];
        options?: never;
        head?: never;
        /** Update Member */
        patch: operations["update_member"];
        trace?: never;
    };
    "/api/invitations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Invitations
         * @description A project's unused invitations; with no project, all of them, for a site admin.
         */
        get: operations["list_invitations"];
        put?: never;
        /**
         * Create Invitation
         * @description A link for one person, good for seven days.
         */
        post: operations["create_invitation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/invitations/accept": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Accept Invitation
         * @description Use an invitation with the account that you already have. It never lowers your role.
         */
        post: operations["accept_invitation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/invitations/{invitation_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Withdraw Invitation */
        delete: operations["withdraw_invitation"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Health
         * @description The process is alive. With `ready=true`: so are its database and its file store. Needs no token.
         */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/ready": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Readiness
         * @description The state of each service that the server depends on.
         */
        get: operations["get_readiness"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Metrics
         * @description Prometheus metrics. Any account may read them, so that a scraper needs no access to a project.
         */
        get: operations["get_metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** AcceptFrames */
        AcceptFrames: {
            /** First */
            first: number;
            /**
             * Last
             * @description Positions, both included.
             */
            last: number;
            /**
             * Tracks
             * @description By default, every suggestion on those frames.
             */
            tracks?: string[] | null;
            /**
             * On Finished
             * @description Also on finished frames, which stay finished.
             * @default false
             */
            on_finished?: boolean;
        };
        /** AcceptedFrames */
        AcceptedFrames: {
            /** Masks */
            masks: number;
            /**
             * Revisions
             * @description The new revision of each image that changed, by its id.
             */
            revisions: {
                [key: string]: number;
            };
        };
        /** Account */
        Account: {
            /** Id */
            id: number;
            /** Username */
            username: string;
            /**
             * Is Admin
             * @description A site admin manages accounts, and is an admin of every project.
             */
            is_admin: boolean;
            /** Disabled */
            disabled: boolean;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
        };
        /** AccountChange */
        AccountChange: {
            /** Username */
            username?: string | null;
            /** Is Admin */
            is_admin?: boolean | null;
            /** Disabled */
            disabled?: boolean | null;
        };
        /**
         * Action
         * @enum {string}
         */
        Action: "saved" | "imported" | "restored" | "accepted" | "fixed" | "sent_back" | "withdrawn";
        /** Advice */
        Advice: {
            /**
             * Code
             * @enum {string}
             */
            code: "add-images" | "odd-labels" | "confirm-masks" | "learn" | "train" | "unchecked" | "correct-held-out" | "weak-labels" | "prelabel" | "second-look" | "held-back" | "more-masks" | "plateau";
            /** Text */
            text: string;
            /**
             * Image Ids
             * @description Images to open, where the advice is about some.
             * @default []
             */
            image_ids?: number[];
        };
        /**
         * AnnotatedObject
         * @description An object needs a box, a positive point or a mask.
         */
        "AnnotatedObject-Input": {
            /**
             * Id
             * @description Made by the client; unique within the image.
             */
            id: string;
            /** Class Id */
            class_id: number;
            /** Box */
            box?: [
                number,
                number,
                number,
                number
            ] | null;
            /**
             * Points
             * @default []
             */
            points?: [
                number,
                number,
                0 | 1
            ][];
            mask?: components["schemas"]["Rle-Input"] | null;
            /**
             * State
             * @description Of the mask. A mask sent with no state is confirmed.
             */
            state?: ("confirmed" | "suggested") | null;
            /**
             * Origin
             * @description How the mask came about. A suggested one can only be `corrected`.
             */
            origin?: ("drawn" | "imported" | "corrected" | "accepted") | null;
            /**
             * Model
             * @description The model version that made the mask.
             */
            model?: string | null;
            /** Score */
            score?: number | null;
            /**
             * Crowd
             * @description COCO's `iscrowd`: many objects under one mask. Leave it out to keep what is stored.
             */
            crowd?: boolean | null;
            /**
             * Track
             * @description Made by the client. Objects with one track on frames of one sequence are one thing. Leave it out to keep what is stored; an empty one clears it.
             */
            track?: string | null;
            /**
             * Locked
             * @description No model, import or bulk change replaces it. Leave it out to keep what is stored; false unlocks it.
             */
            locked?: boolean | null;
        };
        /**
         * AnnotatedObject
         * @description An object needs a box, a positive point or a mask.
         */
        "AnnotatedObject-Output": {
            /**
             * Id
             * @description Made by the client; unique within the image.
             */
            id: string;
            /** Class Id */
            class_id: number;
            /** Box */
            box?: [
                number,
                number,
                number,
                number
            ] | null;
            /**
             * Points
             * @default []
             */
            points?: [
                number,
                number,
                0 | 1
            ][];
            mask?: components["schemas"]["Rle-Output"] | null;
            /**
             * State
             * @description Of the mask. A mask sent with no state is confirmed.
             */
            state?: ("confirmed" | "suggested") | null;
            /**
             * Origin
             * @description How the mask came about. A suggested one can only be `corrected`.
             */
            origin?: ("drawn" | "imported" | "corrected" | "accepted") | null;
            /**
             * Model
             * @description The model version that made the mask.
             */
            model?: string | null;
            /** Score */
            score?: number | null;
            /**
             * Crowd
             * @description COCO's `iscrowd`: many objects under one mask. Leave it out to keep what is stored.
             */
            crowd?: boolean | null;
            /**
             * Track
             * @description Made by the client. Objects with one track on frames of one sequence are one thing. Leave it out to keep what is stored; an empty one clears it.
             */
            track?: string | null;
            /**
             * Locked
             * @description No model, import or bulk change replaces it. Leave it out to keep what is stored; false unlocks it.
             */
            locked?: boolean | null;
        };
        /** Annotation */
        Annotation: {
            /** Revision */
            revision: number;
            /** Complete */
            complete: boolean;
            ignore: components["schemas"]["Rle-Output"] | null;
            /**
             * Regions
             * @description Rectangles in which every object is marked.
             * @default []
             */
            regions?: [
                number,
                number,
                number,
                number
            ][];
            /**
             * Objects
             * @description Later ones lie on top.
             */
            objects: components["schemas"]["AnnotatedObject-Output"][];
            /**
             * Orphans
             * @description Objects whose class is in the trash. A save keeps them without naming them; to rescue one, send it among `objects` with a live class.
             */
            orphans: components["schemas"]["AnnotatedObject-Output"][];
        };
        /** AuthStatus */
        AuthStatus: {
            /**
             * Needs Setup
             * @description Nobody has a password yet: open the link that the server printed.
             */
            needs_setup: boolean;
            /** @description Who is signed in, if anybody. */
            user: components["schemas"]["Account"] | null;
        };
        /** Body_upload_image */
        Body_upload_image: {
            /**
             * File
             * Format: binary
             */
            file: Blob;
            /**
             * Name
             * @description A relative path. Unless given, the file's name.
             */
            name?: string | null;
            /**
             * Group
             * @description Kept on one side of the held-out split.
             */
            group?: string | null;
            /**
             * Frame Step
             * @default 30
             */
            frame_step?: number;
        };
        /** Body_upload_model */
        Body_upload_model: {
            /**
             * File
             * Format: binary
             */
            file: Blob;
        };
        /**
         * BulkAction
         * @description Give one of `image_ids`, `seen` and `filter`. The empty filter selects every image.
         */
        BulkAction: {
            /**
             * Action
             * @enum {string}
             */
            action: "assign" | "accept" | "send_back" | "accept_suggestions" | "clear_suggestions" | "delete";
            /** Image Ids */
            image_ids?: number[] | null;
            /**
             * Seen
             * @description Ids, each with the `overlay_version` seen. An image that has changed is left alone.
             */
            seen?: {
                [key: string]: number;
            } | null;
            /**
             * Sequences
             * @description Beside `seen`: whole sequences, each with the `version` seen. One that has changed is left alone.
             * @default {}
             */
            sequences?: {
                [key: string]: number;
            };
            filter?: components["schemas"]["ImageFilter"] | null;
            /**
             * Assignee Id
             * @description For `assign`, which takes in whole sequences. Null gives them back to everyone.
             */
            assignee_id?: number | null;
            /**
             * Comment
             * @description For `accept` and `send_back`.
             * @default
             */
            comment?: string;
        };
        /** BulkResult */
        BulkResult: {
            /**
             * Changed
             * @description Images, frames included.
             */
            changed: number;
            /**
             * Outdated
             * @description Images and sequences that were left alone, because they have changed.
             */
            outdated: number;
            /**
             * Deleted At
             * @description After `delete`: restore by this to undo it.
             */
            deleted_at: string | null;
        };
        /** Card */
        Card: {
            /** @description Of a sequence, the frame to show. */
            image: components["schemas"]["ImageSummary"];
            sequence: components["schemas"]["SequenceSummary"] | null;
        };
        /** CardCount */
        CardCount: {
            /** Total */
            total: number;
            /**
             * Sequences
             * @description How many of the total are sequences.
             */
            sequences: number;
        };
        /** CardPage */
        CardPage: {
            /** Items */
            items: components["schemas"]["Card"][];
            /** Next Cursor */
            next_cursor: string | null;
        };
        /**
         * CardVersions
         * @description By id, as a bulk action takes them in `seen` and `sequences`.
         */
        CardVersions: {
            /** Images */
            images: {
                [key: string]: number;
            };
            /** Sequences */
            sequences: {
                [key: string]: number;
            };
        };
        /** ChannelWindow */
        ChannelWindow: {
            /**
             * Low
             * @description The value that becomes black, in the image's own units.
             */
            low: number;
            /**
             * High
             * @description The value that becomes white, or the channel's full colour.
             */
            high: number;
            /**
             * Shown
             * @default true
             */
            shown?: boolean;
        };
        /** ClassChange */
        ClassChange: {
            /** Name */
            name?: string | null;
            /** Color */
            color?: string | null;
            /** Instructions */
            instructions?: string | null;
        };
        /** ClassOut */
        ClassOut: {
            /**
             * Id
             * @description Its number in the project: never changed or reused, and what exports write.
             */
            id: number;
            /** Name */
            name: string;
            /** Color */
            color: string;
            /** Instructions */
            instructions: string;
            /**
             * Source Id
             * @description The id, mask value or colour that it was imported under.
             */
            source_id: string | null;
        };
        /**
         * ClassSize
         * @description Areas of confirmed masks, in pixels.
         */
        ClassSize: {
            /** Class Id */
            class_id: number;
            /**
             * Measured
             * @description The masks in the sample.
             */
            measured: number;
            /**
             * Small
             * @description The 10th percentile.
             */
            small: number;
            /** Median */
            median: number;
            /**
             * Large
             * @description The 90th percentile.
             */
            large: number;
        };
        /** ClassUsage */
        ClassUsage: {
            /** Class Id */
            class_id: number;
            /** Images */
            images: number;
            /** Masks */
            masks: number;
            /** Weak */
            weak: number;
        };
        /** Contributor */
        Contributor: {
            /** User Id */
            user_id: number;
            /** Username */
            username: string;
        };
        /** Dashboard */
        Dashboard: {
            counts: components["schemas"]["ProjectCounts"];
            /** Days */
            days: components["schemas"]["DayPace"][];
            /** People */
            people: components["schemas"]["PersonProgress"][];
        };
        /** DayPace */
        DayPace: {
            /**
             * Objects
             * @default 0
             */
            objects?: number;
            /**
             * Seconds
             * @default 0
             */
            seconds?: number;
            /**
             * Clicks
             * @default 0
             */
            clicks?: number;
            /** Seconds Per Object */
            seconds_per_object?: number | null;
            /** Clicks Per Object */
            clicks_per_object?: number | null;
            /**
             * Day
             * Format: date
             */
            day: string;
        };
        /** Deletion */
        Deletion: {
            /**
             * Deleted At
             * Format: date-time
             */
            deleted_at: string;
            /**
             * Erased At
             * Format: date-time
             */
            erased_at: string;
            /** Images */
            images: number;
        };
        /** DismissedFrames */
        DismissedFrames: {
            /** Masks */
            masks: number;
        };
        /**
         * DisplayWindow
         * @description How a deep image's values become a picture. It is for images with just this many channels.
         */
        DisplayWindow: {
            /** Channels */
            channels: components["schemas"]["ChannelWindow"][];
        };
        /**
         * EffortPoint
         * @description A run of consecutive finished images.
         */
        EffortPoint: {
            /**
             * Images
             * @description How many were finished by its end.
             */
            images: number;
            /** Objects */
            objects: number;
            /**
             * Actions
             * @description 2 for a box, 1 for a click or a dismissal, 10 for an outline by hand.
             */
            actions: number;
            /** Kept Offers */
            kept_offers: number;
            /** Dismissed Offers */
            dismissed_offers: number;
        };
        /** ErrorBody */
        ErrorBody: {
            /** Detail */
            detail: string;
        };
        /** ExportOptions */
        ExportOptions: {
            /**
             * Format
             * @enum {string}
             */
            format: "masks" | "coco" | "yolo" | "yolo-boxes" | "voc" | "labelme" | "cvat" | "csv" | "instances" | "measurements" | "nifti" | "class-stacks" | "instance-stacks";
            /**
             * Suggestions
             * @description Also export masks that nobody has confirmed.
             * @default false
             */
            suggestions?: boolean;
            /**
             * Images
             * @description Also export the images, upright.
             * @default false
             */
            images?: boolean;
            /**
             * Split
             * @description Separate training images from held-out (validation) ones.
             * @default false
             */
            split?: boolean;
            /** @description Only the images that the gallery finds by it. */
            filter?: components["schemas"]["ImageFilter"] | null;
            /**
             * Pixel Size
             * @description For measurements, such as `0.25 mm`: stands in for the project's.
             * @default
             */
            pixel_size?: string;
        };
        /**
         * ExportReport
         * @description An export job's result.
         */
        ExportReport: {
            /**
             * Format
             * @enum {string}
             */
            format: "masks" | "coco" | "yolo" | "yolo-boxes" | "voc" | "labelme" | "cvat" | "csv" | "instances" | "measurements" | "nifti" | "class-stacks" | "instance-stacks";
            /** Images */
            images: number;
            /** Objects */
            objects: number;
            /**
             * Unlabelled
             * @description Images left out because they have no labels.
             */
            unlabelled: number;
            /** Bytes */
            bytes: number;
            /**
             * Changes
             * @description What the format could not hold. The manifest names the images.
             */
            changes: string[];
        };
        /** FileRemark */
        FileRemark: {
            /** File */
            file: string;
            /** Reason */
            reason: string;
        };
        /**
         * FileSet
         * @description Files that are named alike, and what they are taken for.
         */
        FileSet: {
            /** Pattern */
            pattern: string;
            /** Files */
            files: number;
            /**
             * Role
             * @enum {string}
             */
            role: "images" | "labels" | "skip";
            /** Format */
            format: string;
            /**
             * Pairs With
             * @description The names of their images, where labels are named after them.
             */
            pairs_with: string;
            /**
             * Meaning
             * @description Of the values of masks.
             */
            meaning: string;
        };
        /**
         * Footprint
         * @description What undoing an import needs to know.
         */
        Footprint: {
            /**
             * Image Ids
             * @description The first and last of each run added.
             * @default []
             */
            image_ids?: [
                number,
                number
            ][];
            /**
             * Class Ids
             * @default []
             */
            class_ids?: number[];
        };
        /** FrameRange */
        FrameRange: {
            /** First */
            first: number;
            /**
             * Last
             * @description Positions, both included.
             */
            last: number;
            /**
             * Tracks
             * @description By default, every suggestion on those frames.
             */
            tracks?: string[] | null;
        };
        /**
         * Frames
         * @description Lists of one length, with an entry for each frame in order. Frames in the trash are left out.
         */
        Frames: {
            /** Image Ids */
            image_ids: number[];
            /**
             * Positions
             * @description From 0. A deleted frame or a missing slice leaves a gap.
             */
            positions: number[];
            /** View Urls */
            view_urls: string[];
            /**
             * States
             * @description `suggested` while any suggestion waits; else `confirmed` if it is labelled or finished.
             */
            states: ("empty" | "suggested" | "confirmed")[];
            /** Complete */
            complete: boolean[];
            /** Overlay Versions */
            overlay_versions: number[];
        };
        /** Health */
        Health: {
            /**
             * Status
             * @constant
             */
            status: "ok";
        };
        /** HistoryItem */
        HistoryItem: {
            /** Id */
            id: number;
            /** Revision */
            revision: number;
            action: components["schemas"]["Action"];
            /** User */
            user: string | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Comment */
            comment: string | null;
            /** Complete */
            complete: boolean;
            /** Object Count */
            object_count: number;
            /** Restorable */
            restorable: boolean;
        };
        /** ImageCount */
        ImageCount: {
            /** Total */
            total: number;
        };
        /** ImageDetail */
        ImageDetail: {
            /** Id */
            id: number;
            /** Project Id */
            project_id: number;
            /** Name */
            name: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /**
             * Sequence Id
             * @description The video, stack, volume or folder that it is a frame of.
             */
            sequence_id: number | null;
            /**
             * Position
             * @description Its place there, from 0.
             */
            position: number | null;
            /** Group */
            group: string | null;
            /** Held Out */
            held_out: boolean;
            /** Revision */
            revision: number;
            state: components["schemas"]["ImageState"];
            /** Complete */
            complete: boolean;
            /**
             * Mask Count
             * @description Objects with a confirmed mask.
             */
            mask_count: number;
            /**
             * Weak Count
             * @description Objects with a box or points, and no confirmed mask.
             */
            weak_count: number;
            /**
             * Suggested Count
             * @description Objects with a suggested mask.
             */
            suggested_count: number;
            /**
             * Doubt
             * @description How unsure the model is of its suggestions, 0 to 1.
             */
            doubt: number | null;
            /**
             * Dispute
             * @description How far the model disagrees with the confirmed masks, 0 to 1.
             */
            dispute: number | null;
            /** Assignee Id */
            assignee_id: number | null;
            /** Assignee */
            assignee: string | null;
            /** Labelled By */
            labelled_by: number | null;
            /** Labeller */
            labeller: string | null;
            /** Labelled At */
            labelled_at: string | null;
            /** Review Comment */
            review_comment: string | null;
            /** View Url */
            view_url: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /**
             * Overlay Version
             * @description Grows whenever its labels or suggestions change.
             */
            overlay_version: number;
            /**
             * Overlay Url
             * @description A transparent picture of the labels, to lay over the thumbnail.
             */
            overlay_url: string | null;
            /**
             * Open By
             * @description Another person who is working on it now.
             */
            open_by: string | null;
            /**
             * Values Url
             * @description Where it may be deep: its own values.
             */
            values_url: string | null;
            /** @description What its view is drawn through, if not its own. */
            window: components["schemas"]["DisplayWindow"] | null;
            /**
             * Window Of
             * @description Whose that is, if one was chosen.
             */
            window_of: ("sequence" | "project") | null;
            /**
             * Pixel Aspect
             * @description How many times as tall as wide its pixels are.
             */
            pixel_aspect: number;
        };
        /** ImageFilter */
        ImageFilter: {
            state?: components["schemas"]["ImageState"] | null;
            /** Has */
            has?: ("masks" | "weak" | "suggestions") | null;
            /** Class Id */
            class_id?: number | null;
            /** Labelled By */
            labelled_by?: number | null;
            /** Assignee Id */
            assignee_id?: number | null;
            /** Min Doubt */
            min_doubt?: number | null;
            /**
             * Disputed
             * @description Only images listed for a second look.
             * @default false
             */
            disputed?: boolean;
            /** Held Out */
            held_out?: boolean | null;
            /**
             * Search
             * @description Part of the name, in any case.
             * @default
             */
            search?: string;
        };
        /** ImagePage */
        ImagePage: {
            /** Items */
            items: components["schemas"]["ImageSummary"][];
            /** Next Cursor */
            next_cursor: string | null;
        };
        /**
         * ImageState
         * @enum {string}
         */
        ImageState: "unlabelled" | "suggested" | "started" | "complete" | "accepted" | "rejected";
        /** ImageSummary */
        ImageSummary: {
            /** Id */
            id: number;
            /** Project Id */
            project_id: number;
            /** Name */
            name: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /**
             * Sequence Id
             * @description The video, stack, volume or folder that it is a frame of.
             */
            sequence_id: number | null;
            /**
             * Position
             * @description Its place there, from 0.
             */
            position: number | null;
            /** Group */
            group: string | null;
            /** Held Out */
            held_out: boolean;
            /** Revision */
            revision: number;
            state: components["schemas"]["ImageState"];
            /** Complete */
            complete: boolean;
            /**
             * Mask Count
             * @description Objects with a confirmed mask.
             */
            mask_count: number;
            /**
             * Weak Count
             * @description Objects with a box or points, and no confirmed mask.
             */
            weak_count: number;
            /**
             * Suggested Count
             * @description Objects with a suggested mask.
             */
            suggested_count: number;
            /**
             * Doubt
             * @description How unsure the model is of its suggestions, 0 to 1.
             */
            doubt: number | null;
            /**
             * Dispute
             * @description How far the model disagrees with the confirmed masks, 0 to 1.
             */
            dispute: number | null;
            /** Assignee Id */
            assignee_id: number | null;
            /** Assignee */
            assignee: string | null;
            /** Labelled By */
            labelled_by: number | null;
            /** Labeller */
            labeller: string | null;
            /** Labelled At */
            labelled_at: string | null;
            /** Review Comment */
            review_comment: string | null;
            /** View Url */
            view_url: string;
            /** Thumbnail Url */
            thumbnail_url: string;
            /**
             * Overlay Version
             * @description Grows whenever its labels or suggestions change.
             */
            overlay_version: number;
            /**
             * Overlay Url
             * @description A transparent picture of the labels, to lay over the thumbnail.
             */
            overlay_url: string | null;
        };
        /** ImportOptions */
        ImportOptions: {
            /**
             * Weak
             * @description Keep only a box, or one interior point, of each imported object.
             */
            weak?: ("box" | "point") | null;
            /**
             * Background
             * @description The value of indexed masks that is no class. Unless given, it is 0.
             */
            background?: number | "none" | null;
            /**
             * Ignore
             * @description The value of indexed masks that nothing counts. Unless given, it is 255.
             */
            ignore?: number | "none" | null;
            /**
             * Group By
             * @description Keep each folder's, or each patient's, images on one side of the held-out split.
             */
            group_by?: ("folder" | "patient") | null;
            /**
             * Patient Pattern
             * @description Where the patient key is in a file's name, such as `{patient}_*`. DICOM files carry their own.
             */
            patient_pattern?: string | null;
            /**
             * Sequences
             * @description Make each folder of images a sequence of frames.
             * @default false
             */
            sequences?: boolean;
            /**
             * Frame Step
             * @description Take every n-th frame of a video. Unless given, it is 30, or 1 with `sequences`.
             */
            frame_step?: number | null;
            /**
             * Masks
             * @description Whether the values of masks number objects or classes.
             */
            masks?: ("instances" | "classes") | null;
            /**
             * Roles
             * @description What the files are whose paths fit each pattern.
             * @default {}
             */
            roles?: {
                [key: string]: "images" | "labels" | "skip";
            };
            /**
             * Pair
             * @description An image's name and its label's, without file types, such as `pre_*=post_*`.
             */
            pair?: string | null;
            /**
             * Classes
             * @description From a class's name in the plan to its name in the project.
             * @default {}
             */
            classes?: {
                [key: string]: string;
            };
            /**
             * Yolo
             * @description What YOLO lines with more than a box are.
             */
            yolo?: ("polygons" | "poses") | null;
            /**
             * Encoding
             * @description Of label files that are not UTF-8.
             */
            encoding?: string | null;
            /**
             * Keep Copies
             * @description Add files that the project has in another folder.
             * @default false
             */
            keep_copies?: boolean;
        };
        /**
         * ImportPlan
         * @description What starting the import with the same options would do.
         */
        ImportPlan: {
            /**
             * Images Added
             * @default 0
             */
            images_added?: number;
            /**
             * Images Present
             * @description Images that the project already had.
             * @default 0
             */
            images_present?: number;
            /**
             * Images Labelled
             * @description Images whose labels this import changed.
             * @default 0
             */
            images_labelled?: number;
            /**
             * Labels Present
             * @description Images that already had these labels.
             * @default 0
             */
            labels_present?: number;
            /**
             * Objects
             * @default 0
             */
            objects?: number;
            /**
             * Formats
             * @description The label formats that were recognised.
             * @default []
             */
            formats?: string[];
            /**
             * Classes Added
             * @default []
             */
            classes_added?: string[];
            /**
             * Left Out Count
             * @default 0
             */
            left_out_count?: number;
            /**
             * Left Out
             * @description Files, or labels in them, that were not imported.
             * @default []
             */
            left_out?: components["schemas"]["FileRemark"][];
            /**
             * Notes
             * @description How the labels were read, where there was a choice.
             * @default []
             */
            notes?: string[];
            /**
             * Sets
             * @default []
             */
            sets?: components["schemas"]["FileSet"][];
            /**
             * Sequence Count
             * @default 0
             */
            sequence_count?: number;
            /**
             * Sequences
             * @description The first 50, those with a notice first.
             * @default []
             */
            sequences?: components["schemas"]["ImportedSequence"][];
            /**
             * No Labels Read
             * @description Labels were given, and all were left out.
             * @default false
             */
            no_labels_read?: boolean;
            footprint?: components["schemas"]["Footprint"];
            /**
             * Undone
             * @default false
             */
            undone?: boolean;
            /** Classes */
            classes: components["schemas"]["PlannedClass"][];
            /** Previews */
            previews: components["schemas"]["Preview"][];
        };
        /**
         * ImportReport
         * @description An import job's result. There its lists are cut short; the report route has them whole.
         */
        ImportReport: {
            /**
             * Images Added
             * @default 0
             */
            images_added?: number;
            /**
             * Images Present
             * @description Images that the project already had.
             * @default 0
             */
            images_present?: number;
            /**
             * Images Labelled
             * @description Images whose labels this import changed.
             * @default 0
             */
            images_labelled?: number;
            /**
             * Labels Present
             * @description Images that already had these labels.
             * @default 0
             */
            labels_present?: number;
            /**
             * Objects
             * @default 0
             */
            objects?: number;
            /**
             * Formats
             * @description The label formats that were recognised.
             * @default []
             */
            formats?: string[];
            /**
             * Classes Added
             * @default []
             */
            classes_added?: string[];
            /**
             * Left Out Count
             * @default 0
             */
            left_out_count?: number;
            /**
             * Left Out
             * @description Files, or labels in them, that were not imported.
             * @default []
             */
            left_out?: components["schemas"]["FileRemark"][];
            /**
             * Notes
             * @description How the labels were read, where there was a choice.
             * @default []
             */
            notes?: string[];
            /**
             * Sets
             * @default []
             */
            sets?: components["schemas"]["FileSet"][];
            /**
             * Sequence Count
             * @default 0
             */
            sequence_count?: number;
            /**
             * Sequences
             * @description The first 50, those with a notice first.
             * @default []
             */
            sequences?: components["schemas"]["ImportedSequence"][];
            /**
             * No Labels Read
             * @description Labels were given, and all were left out.
             * @default false
             */
            no_labels_read?: boolean;
            footprint?: components["schemas"]["Footprint"];
            /**
             * Undone
             * @default false
             */
            undone?: boolean;
        };
        /** ImportedSequence */
        ImportedSequence: {
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "video" | "stack" | "volume" | "folder";
            /** Frames */
            frames: number;
            /**
             * Notice
             * @description What is unusual about it, such as missing slices.
             */
            notice: string | null;
        };
        /** Invitation */
        Invitation: {
            /** Id */
            id: number;
            /** Project Id */
            project_id: number | null;
            role: components["schemas"]["Role"] | null;
            /** Note */
            note: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
        };
        /** InvitationRequest */
        InvitationRequest: {
            /**
             * Project Id
             * @description Without one (site admins only), the link only makes an account.
             */
            project_id?: number | null;
            /** @default annotator */
            role?: components["schemas"]["Role"];
            /**
             * Note
             * @description Who it is for, as a reminder.
             * @default
             */
            note?: string;
        };
        /** Job */
        Job: {
            /** Id */
            id: number;
            /** Project Id */
            project_id: number;
            /**
             * User Id
             * @description Null when the project started the job by itself.
             */
            user_id: number | null;
            /**
             * Kind
             * @enum {string}
             */
            kind: "train" | "prelabel" | "learn" | "propagate" | "plan" | "import" | "export";
            /**
             * State
             * @enum {string}
             */
            state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Params */
            params: {
                [key: string]: unknown;
            };
            /**
             * Fraction
             * @description How much is done, from 0 to 1.
             */
            fraction: number;
            /**
             * Message
             * @description What the job is doing, or waiting for.
             */
            message: string;
            /** Seconds Left */
            seconds_left: number | null;
            /** Curve */
            curve: components["schemas"]["LossPoint"][];
            /**
             * Attempt
             * @description How many times a worker has taken the job up.
             */
            attempt: number;
            /** Cancel Requested */
            cancel_requested: boolean;
            /**
             * Result
             * @description What a finished job reports, or a `propagate` job so far. Its form follows `kind`.
             */
            result: components["schemas"]["Models"] | components["schemas"]["PrelabelResult"] | components["schemas"]["Propagation"] | components["schemas"]["ImportReport"] | components["schemas"]["ExportReport"] | null;
            /**
             * Error
             * @description Why the job failed, and what to do about it.
             */
            error: string | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Started At */
            started_at: string | null;
            /** Finished At */
            finished_at: string | null;
        };
        JsonValue: unknown;
        /** LaneLoad */
        LaneLoad: {
            /**
             * Lane
             * @enum {string}
             */
            lane: "training" | "files";
            /** Workers */
            workers: number;
            /** Running */
            running: number;
            /** Queued */
            queued: number;
        };
        /** Learning */
        Learning: {
            /** Enabled */
            enabled: boolean;
            /**
             * State
             * @description `waiting`: for a first mask, or for a worker. `resting`: it has caught up.
             * @enum {string}
             */
            state: "off" | "waiting" | "learning" | "resting" | "failed";
            /**
             * Message
             * @description The state in a few words, for the person who is labelling.
             */
            message: string;
            /**
             * Error
             * @description Why it failed, for admins. Switch it on again to try at once.
             */
            error: string | null;
            /**
             * Learnt Images
             * @description Masked images that the live models have learnt from.
             */
            learnt_images: number;
            /**
             * Offering
             * @description Images may open with offers: a model finds objects, and that pays.
             */
            offering: boolean;
            /**
             * Chosen Slots
             * @description Where a person chose the live model. Switching learning on again gives them back to it.
             */
            chosen_slots: ("box" | "click" | "automatic")[];
        };
        /** LearningPoint */
        LearningPoint: {
            /** Version */
            version: string;
            /**
             * Slot
             * @enum {string}
             */
            slot: "box" | "click" | "automatic";
            /** Masks */
            masks: number;
            /** Iou */
            iou: number;
            /** Stock Iou */
            stock_iou: number | null;
        };
        /** LearningSwitch */
        LearningSwitch: {
            /** Enabled */
            enabled: boolean;
        };
        /** Lease */
        Lease: {
            /**
             * Open By
             * @description The other person who holds the image; null if the caller now does.
             */
            open_by: string | null;
            /**
             * Seconds
             * @description Ask again well within this time to keep it.
             */
            seconds: number;
        };
        /**
         * LinkKind
         * @description Each value is also the page that the link opens.
         * @enum {string}
         */
        LinkKind: "setup" | "join" | "reset";
        /** LinkPurpose */
        LinkPurpose: {
            kind: components["schemas"]["LinkKind"];
            /**
             * Username
             * @description Whose password the link sets, or who sent the invitation.
             */
            username: string;
            /** Project Id */
            project_id: number | null;
            /** Project Name */
            project_name: string | null;
            role: components["schemas"]["Role"] | null;
        };
        /** LinkToken */
        LinkToken: {
            /**
             * Token
             * @description What follows the `#` in the link.
             */
            token: string;
        };
        /**
         * Live
         * @description The model that answers in each slot: a version's name, `sam` for stock SAM, or null for none.
         */
        Live: {
            /** Box */
            box: string;
            /** Click */
            click: string;
            /** Automatic */
            automatic: string | null;
        };
        /** LossPoint */
        LossPoint: {
            /**
             * Stage
             * @description Losses of different stages are not comparable: draw a line for each.
             */
            stage: string;
            /** Step */
            step: number;
            /** Loss */
            loss: number;
        };
        /** Member */
        Member: {
            /** User Id */
            user_id: number;
            /** Username */
            username: string;
            role: components["schemas"]["Role"];
            /** Disabled */
            disabled: boolean;
        };
        /** MergeClass */
        MergeClass: {
            /** Into */
            into: number;
        };
        /** MethodInfo */
        MethodInfo: {
            /**
             * Method
             * @enum {string}
             */
            method: "auto" | "prompt" | "box-guided" | "pnl" | "automatic" | "finder";
            /** Title */
            title: string;
            /** Description */
            description: string;
            /**
             * Default Minutes
             * @description What this project gets now when no time is given.
             */
            default_minutes: number;
            /**
             * Presets
             * @description Each preset's changes to the defaults.
             */
            presets: {
                [key: string]: {
                    [key: string]: components["schemas"]["JsonValue"];
                };
            };
            /** Settings */
            settings: components["schemas"]["Setting"][];
        };
        /**
         * Models
         * @description Also a training job's result, where `versions` are those that it made.
         */
        Models: {
            /**
             * Versions
             * @description Newest first.
             */
            versions: components["schemas"]["Version"][];
            live: components["schemas"]["Live"];
            /** @description What a roll back would put in each slot. */
            previous?: components["schemas"]["Live"] | null;
        };
        /**
         * Neighbours
         * @description For a few cards on each side of an image's own, nearest first: the id of the image to open.
         */
        Neighbours: {
            /** Before */
            before: number[];
            /** After */
            after: number[];
        };
        /** NewAccount */
        NewAccount: {
            /**
             * Token
             * @description What follows the `#` in the link.
             */
            token: string;
            /** Username */
            username: string;
            /** Password */
            password: string;
        };
        /** NewClass */
        NewClass: {
            /** Name */
            name: string;
            /** Color */
            color?: string | null;
            /**
             * Instructions
             * @default
             */
            instructions?: string;
        };
        /** NewImport */
        NewImport: {
            /**
             * Id
             * @description Names this import in the requests that add its files and start it.
             */
            id: string;
        };
        /** NewLink */
        NewLink: {
            /** Id */
            id: number;
            /**
             * Path
             * @description Such as `/join#TOKEN`: put the server's address in front. Shown only once.
             */
            path: string;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
        };
        /** NewMember */
        NewMember: {
            role: components["schemas"]["Role"];
            /** Username */
            username: string;
        };
        /** NewProject */
        NewProject: {
            /** Name */
            name: string;
            /**
             * Description
             * @default
             */
            description?: string;
            /**
             * Classes
             * @description Names of the first classes.
             * @default []
             */
            classes?: string[];
        };
        /** NewToken */
        NewToken: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Last Used At
             * @description To the nearest hour.
             */
            last_used_at: string | null;
            /** Expires At */
            expires_at: string | null;
            /**
             * Token
             * @description Send it as `Authorization: Bearer TOKEN`. Shown only once.
             */
            token: string;
        };
        /** NextImage */
        NextImage: {
            /** @description Now leased to the caller. Null when nothing is left. */
            image: components["schemas"]["ImageDetail"] | null;
            /**
             * Upcoming
             * @description Likely to come next, and worth fetching ahead.
             */
            upcoming: components["schemas"]["ImageSummary"][];
            /**
             * Skipped
             * @description When nothing is left: how many items the caller's skips hold back.
             */
            skipped: number;
        };
        /** NextRequest */
        NextRequest: {
            /**
             * Mode
             * @description `quick`: unfinished images. `confirm`: finished ones with suggestions. `label`: the first, then the second. `masks`: as `label`, then finished ones whose boxes or points have no mask yet. `review` and `second_look` are for reviewers.
             * @default label
             * @enum {string}
             */
            mode?: "label" | "quick" | "confirm" | "masks" | "review" | "second_look";
            /**
             * Skip
             * @description Pass this image, or all of its sequence, over until the caller's skips are cleared.
             */
            skip?: number | null;
            /**
             * Resume
             * @description An image that the caller had before. It comes first, unless it is now another's.
             */
            resume?: number | null;
            /**
             * Exclude
             * @description Not these, whose saves may still be on their way. Their leases last.
             * @default []
             */
            exclude?: number[];
        };
        /** PasswordChange */
        PasswordChange: {
            /** Current Password */
            current_password: string;
            /** New Password */
            new_password: string;
        };
        /** PasswordReset */
        PasswordReset: {
            /**
             * Token
             * @description What follows the `#` in the link.
             */
            token: string;
            /** Password */
            password: string;
        };
        /** PersonProgress */
        PersonProgress: {
            /**
             * Objects
             * @default 0
             */
            objects?: number;
            /**
             * Seconds
             * @default 0
             */
            seconds?: number;
            /**
             * Clicks
             * @default 0
             */
            clicks?: number;
            /** Seconds Per Object */
            seconds_per_object?: number | null;
            /** Clicks Per Object */
            clicks_per_object?: number | null;
            /** User Id */
            user_id: number;
            /** Username */
            username: string;
            /** Finished */
            finished: number;
            /** Sent Back */
            sent_back: number;
            /** Assigned */
            assigned: number;
            reviews: components["schemas"]["Reviews"];
        };
        /** PlannedClass */
        PlannedClass: {
            /**
             * Source
             * @description What the files call it. `classes` in the options renames it.
             */
            source: string;
            /** Name */
            name: string;
            /** Color */
            color: string;
            /** Is New */
            is_new: boolean;
            /** Objects */
            objects: number;
        };
        /** PoolCounts */
        PoolCounts: {
            /** Images */
            images: number;
            /** Masked Images */
            masked_images: number;
            /**
             * Weak Images
             * @description Images with boxes or points, and no confirmed mask.
             */
            weak_images: number;
            /** Held Out Masked Images */
            held_out_masked_images: number;
            /**
             * Checked From
             * @description From this many masked images on, held-out ones are kept out.
             */
            checked_from: number;
        };
        /** PredictForm */
        PredictForm: {
            /**
             * Image
             * @description An image file. Give this or `image_id`.
             */
            image?: Blob | null;
            /** Image Id */
            image_id?: number | null;
            /**
             * Project
             * @description Its name. With neither this nor `image_id`, stock SAM answers.
             */
            project?: string | null;
            /**
             * Boxes
             * @description JSON `[[x0, y0, x1, y1], ...]`: one object a box, in order.
             */
            boxes?: string | null;
            /**
             * Points
             * @description JSON `[[x, y, 1 or 0], ...]`: they make one object, or correct the one box.
             */
            points?: string | null;
            /**
             * Mask
             * @description JSON run-length: the mask that the last point corrects.
             */
            mask?: string | null;
            /**
             * Like
             * @description JSON boxes of examples. The reply has every look-alike, and the examples first.
             */
            like?: string | null;
            /**
             * Unlike
             * @description With `like`: JSON boxes of finds that were dismissed.
             */
            unlike?: string | null;
            /**
             * Threshold
             * @description With `like`: the least score, instead of `default_threshold`.
             */
            threshold?: number | null;
            /**
             * View
             * @description JSON `[x0, y0, x1, y1]`: the model looks at this part of the image, and answers in it.
             */
            view?: string | null;
            /** Class */
            class?: string | null;
            /**
             * Class Id
             * @description Instead of `class`.
             */
            class_id?: number | null;
            /**
             * Model
             * @description A version, a method (its newest version) or `sam`, instead of the live model.
             */
            model?: string | null;
            /**
             * Sure
             * @description With no prompt: only the objects that the editor would offer now, perhaps none.
             * @default false
             */
            sure?: boolean;
            /**
             * Format
             * @default json
             * @enum {string}
             */
            format?: "json" | "png";
        };
        /** PredictedObject */
        PredictedObject: {
            /**
             * Class
             * @description Null where no class is known.
             */
            class: string | null;
            /** Class Id */
            class_id: number | null;
            /** Score */
            score: number;
            /**
             * Box
             * @description The mask's tight box; all zeros for an empty mask.
             */
            box: [
                number,
                number,
                number,
                number
            ];
            mask: components["schemas"]["Rle-Output"];
        };
        /** Predictions */
        Predictions: {
            /**
             * Model
             * @description The version that answered, or `sam` for stock SAM.
             */
            model: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Objects */
            objects: components["schemas"]["PredictedObject"][];
            /**
             * Default Threshold
             * @description Only with `like`: the least score, unless `threshold` gives another.
             */
            default_threshold?: number | null;
        };
        /** PrelabelRequest */
        PrelabelRequest: {
            /**
             * Weak
             * @description Turn boxes and points into suggested masks.
             * @default true
             */
            weak?: boolean;
            /**
             * Untouched
             * @description Suggest masks for images that have no labels yet.
             * @default true
             */
            untouched?: boolean;
            /**
             * Disputes
             * @description List confirmed masks that the model strongly disputes.
             * @default true
             */
            disputes?: boolean;
        };
        /** PrelabelResult */
        PrelabelResult: {
            /**
             * Images
             * @default 0
             */
            images?: number;
            /**
             * Weak Labels Completed
             * @default 0
             */
            weak_labels_completed?: number;
            /**
             * Objects Suggested
             * @default 0
             */
            objects_suggested?: number;
            /**
             * Disputed Images
             * @default 0
             */
            disputed_images?: number;
            /**
             * Notes
             * @default []
             */
            notes?: string[];
        };
        /** Preview */
        Preview: {
            /** Name */
            name: string;
            /**
             * Picture
             * @description A data address of the image with its labels drawn on.
             */
            picture: string;
        };
        /** ProjectChange */
        ProjectChange: {
            /** Name */
            name?: string | null;
            /** Description */
            description?: string | null;
            /** Pixel Size */
            pixel_size?: string | null;
        };
        /**
         * ProjectCounts
         * @description Numbers of images, but for `masks`. The first six after `images` are the states, and add up to it.
         */
        ProjectCounts: {
            /**
             * Images
             * @default 0
             */
            images?: number;
            /**
             * Unlabelled
             * @default 0
             */
            unlabelled?: number;
            /**
             * Suggested
             * @default 0
             */
            suggested?: number;
            /**
             * Started
             * @default 0
             */
            started?: number;
            /**
             * Complete
             * @description Finished, and waiting for review.
             * @default 0
             */
            complete?: number;
            /**
             * Accepted
             * @default 0
             */
            accepted?: number;
            /**
             * Rejected
             * @default 0
             */
            rejected?: number;
            /**
             * Masked
             * @description With a confirmed mask.
             * @default 0
             */
            masked?: number;
            /**
             * Weak
             * @description With a box or point that has no confirmed mask.
             * @default 0
             */
            weak?: number;
            /**
             * Disputed
             * @description Listed for a second look.
             * @default 0
             */
            disputed?: number;
            /**
             * Masks
             * @description Confirmed masks.
             * @default 0
             */
            masks?: number;
        };
        /** ProjectOut */
        ProjectOut: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Description */
            description: string;
            /**
             * Pixel Size
             * @description Such as `0.25 mm`, for images whose files give none; or empty.
             */
            pixel_size: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** @description The caller's. */
            role: components["schemas"]["Role"];
            counts: components["schemas"]["ProjectCounts"];
            /** Cover Image Id */
            cover_image_id: number | null;
        };
        /** Propagate */
        Propagate: {
            /**
             * Direction
             * @default forward
             */
            direction?: ("forward" | "backward") | "both";
            /**
             * Objects
             * @description Ids of saved objects on this frame. By default, all that have a mask.
             */
            objects?: string[] | null;
        };
        /**
         * Propagation
         * @description Renewed with every frame, and kept if the job is cancelled.
         */
        Propagation: {
            /** First */
            first: number;
            /**
             * Last
             * @description The positions from `first` to `last` are done.
             */
            last: number;
            /**
             * Frames
             * @description How many frames got a suggestion.
             * @default 0
             */
            frames?: number;
            /**
             * Masks
             * @default 0
             */
            masks?: number;
            /**
             * Stops
             * @default []
             */
            stops?: components["schemas"]["Stop"][];
        };
        /** PruneRequest */
        PruneRequest: {
            /**
             * Keep
             * @description The newest versions of each method to keep.
             * @default 3
             */
            keep?: number;
            /**
             * Dry Run
             * @description Only say what would be erased.
             * @default false
             */
            dry_run?: boolean;
        };
        /** Pruned */
        Pruned: {
            /** Names */
            names: string[];
            /** Freed Bytes */
            freed_bytes: number;
        };
        /** Readiness */
        Readiness: {
            /**
             * Ready
             * @description People can label. That needs the database and the files, not the broker.
             */
            ready: boolean;
            /**
             * Database
             * @enum {string}
             */
            database: "ok" | "down";
            /**
             * Storage
             * @enum {string}
             */
            storage: "ok" | "down";
            /**
             * Broker
             * @description While it is down, jobs wait.
             */
            broker: ("ok" | "down") | "unused";
        };
        /** ReceivedFiles */
        ReceivedFiles: {
            /** Files */
            files: number;
            /** Bytes */
            bytes: number;
        };
        /** Reopen */
        Reopen: {
            /**
             * Image Ids
             * @description By default, every frame.
             */
            image_ids?: number[] | null;
        };
        /** Report */
        Report: {
            pool: components["schemas"]["PoolCounts"];
            /**
             * Learning Curve
             * @description Held-out scores, by number of masks.
             */
            learning_curve: components["schemas"]["LearningPoint"][];
            /**
             * Advice
             * @description What to do next, most useful first.
             */
            advice: components["schemas"]["Advice"][];
        };
        /** RestoreRevision */
        RestoreRevision: {
            /**
             * Revision
             * @description The present revision, as for a save.
             */
            revision: number;
        };
        /** Retraining */
        Retraining: {
            /**
             * Enabled
             * @default false
             */
            enabled?: boolean;
            /**
             * Every
             * @description Train again after this many more masked images.
             * @default 10
             */
            every?: number;
            /**
             * Method
             * @default auto
             * @enum {string}
             */
            method?: "auto" | "prompt" | "box-guided" | "pnl" | "automatic" | "finder";
            /** Minutes */
            minutes?: number | null;
            /**
             * Prelabel
             * @description Renew the suggestions whenever a new version goes live.
             * @default false
             */
            prelabel?: boolean;
        };
        /** Review */
        Review: {
            /**
             * Revision
             * @description The revision that was looked at. To fix, save first.
             */
            revision: number;
            /**
             * Decision
             * @enum {string}
             */
            decision: "accept" | "fix" | "send_back";
            /**
             * Comment
             * @description Needed to send back.
             * @default
             */
            comment?: string;
        };
        /**
         * Reviews
         * @description The verdicts that a person gave on images that are still in the project.
         */
        Reviews: {
            /**
             * Accepted
             * @default 0
             */
            accepted?: number;
            /**
             * Fixed
             * @default 0
             */
            fixed?: number;
            /**
             * Sent Back
             * @default 0
             */
            sent_back?: number;
        };
        /** Rle */
        "Rle-Input": {
            /** Size */
            size: number[];
            /** Counts */
            counts: string;
        };
        /** Rle */
        "Rle-Output": {
            /** Size */
            size: number[];
            /** Counts */
            counts: string;
        };
        /**
         * Role
         * @description What a member may do in a project. Each role includes those before it.
         * @enum {string}
         */
        Role: "annotator" | "reviewer" | "admin";
        /** RoleChange */
        RoleChange: {
            role: components["schemas"]["Role"];
        };
        /** RollBack */
        RollBack: {
            /**
             * Slots
             * @description Unless given, every slot that it applies to.
             */
            slots?: ("box" | "click" | "automatic")[] | null;
            /**
             * Version
             * @description The version to undo, with any that has gone live since. Unless given, the live one.
             */
            version?: string | null;
        };
        /** SaveAnnotation */
        SaveAnnotation: {
            /**
             * Revision
             * @description The revision that this work was based on.
             */
            revision: number;
            /**
             * Objects
             * @description All of them, in order.
             */
            objects: components["schemas"]["AnnotatedObject-Input"][];
            /**
             * Complete
             * @default false
             */
            complete?: boolean;
            /** @description Leave it out to keep the stored one. */
            ignore?: components["schemas"]["Rle-Input"] | null;
            /**
             * Regions
             * @description Rectangles in which every object is marked. Leave it out to keep the stored ones.
             */
            regions?: [
                number,
                number,
                number,
                number
            ][] | null;
            /**
             * Seen
             * @description The ids of the suggestions that the sender was shown. With it, those that were carried here meanwhile stay, unless the save marks the same object or finishes the image.
             */
            seen?: string[] | null;
            /**
             * Save Id
             * @description New for each save, and the same on a retry.
             */
            save_id?: string | null;
            /**
             * Seconds
             * @description Active time since the previous save.
             * @default 0
             */
            seconds?: number;
            /**
             * Clicks
             * @description Gestures since the previous save.
             * @default 0
             */
            clicks?: number;
        };
        /** Saved */
        Saved: {
            /** Revision */
            revision: number;
            /** Complete */
            complete: boolean;
            state: components["schemas"]["ImageState"];
            /**
             * Orphaned
             * @description Objects that were stored, but whose class is in the trash.
             */
            orphaned: string[];
        };
        /**
         * Scale
         * @description How much of the world one pixel covers.
         */
        Scale: {
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Unit */
            unit: string;
        };
        /** ScoredImage */
        ScoredImage: {
            /** Image Id */
            image_id: number;
            /** Name */
            name: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Iou */
            iou: number;
            predicted: components["schemas"]["Rle-Output"];
            truth: components["schemas"]["Rle-Output"];
        };
        /** SequenceDetail */
        SequenceDetail: {
            /** Id */
            id: number;
            /** Project Id */
            project_id: number;
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "video" | "stack" | "volume" | "folder";
            /**
             * Spacing
             * @description For a volume: the millimetres from one column, row and position to the next.
             */
            spacing: [
                number,
                number,
                number
            ] | null;
            /**
             * Notice
             * @description What is unusual about it, such as missing slices.
             */
            notice: string | null;
            frames: components["schemas"]["Frames"];
        };
        /** SequenceSummary */
        SequenceSummary: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "video" | "stack" | "volume" | "folder";
            /**
             * Notice
             * @description What is unusual about it, such as missing slices.
             */
            notice: string | null;
            /** @description Finished or accepted when all frames are; sent back when any is. */
            state: components["schemas"]["ImageState"];
            /** Frames */
            frames: number;
            /**
             * Finished
             * @description Frames, as are `started` and `suggested`.
             */
            finished: number;
            /** Started */
            started: number;
            /** Suggested */
            suggested: number;
            /**
             * Opens At
             * @description The id of the frame to open.
             */
            opens_at: number;
            /**
             * Version
             * @description Changes whenever any frame's labels do.
             */
            version: number;
        };
        /** Setting */
        Setting: {
            /** Name */
            name: string;
            /** Description */
            description: string;
            /**
             * Type
             * @enum {string}
             */
            type: "boolean" | "integer" | "number" | "string" | "json";
            /** @description Null means that it is fitted to the device and the time. */
            default: components["schemas"]["JsonValue"];
            /** Choices */
            choices: components["schemas"]["JsonValue"][] | null;
            /** Minimum */
            minimum: number | null;
            /** Maximum */
            maximum: number | null;
        };
        /** SignIn */
        SignIn: {
            /** Username */
            username: string;
            /** Password */
            password: string;
        };
        /** SlotChoice */
        SlotChoice: {
            /**
             * Slots
             * @description Unless given, every slot that it applies to.
             */
            slots?: ("box" | "click" | "automatic")[] | null;
        };
        /**
         * SlotScore
         * @description How a version did in one slot, and what the gate made of it. Scores run from 0 to 1.
         */
        SlotScore: {
            /**
             * Slot
             * @enum {string}
             */
            slot: "box" | "click" | "automatic";
            /**
             * Measure
             * @description What `iou` holds. Panoptic quality is an IoU that counts separate objects.
             * @default IoU
             * @enum {string}
             */
            measure?: "IoU" | "panoptic quality";
            /**
             * Basis
             * @description `own masks` is how well it fits what it was trained on: no estimate of quality.
             * @enum {string}
             */
            basis: "held-out" | "own masks";
            /** Images */
            images: number;
            /**
             * Iou
             * @description Null when there was nothing to score.
             */
            iou: number | null;
            /**
             * Stock Iou
             * @description Stock SAM's score on the same images, where it can answer.
             */
            stock_iou: number | null;
            /**
             * Rival
             * @description What was live: a version, or `sam`.
             */
            rival: string | null;
            /**
             * Rival Iou
             * @description In the gate's comparison.
             */
            rival_iou: number | null;
            /** Passed */
            passed: boolean;
            /**
             * Reason
             * @description The gate's decision, in a sentence.
             */
            reason: string;
        };
        /** StaleSave */
        StaleSave: {
            /** Detail */
            detail: string;
            current: components["schemas"]["Annotation"];
        };
        /** Stop */
        Stop: {
            /**
             * Object
             * @description Its id on the frame that it was carried from.
             */
            object: string;
            /** Track */
            track: string;
            /**
             * Direction
             * @enum {string}
             */
            direction: "forward" | "backward";
            /**
             * Reason
             * @description `end`: the sequence has no more frames. `gone`: the object is no longer seen. `unsure`: the model could not outline it.
             * @enum {string}
             */
            reason: "end" | "gone" | "unsure";
            /**
             * Position
             * @description The frame on which it was lost, or for `end` the last one.
             */
            position: number;
            /** Image Id */
            image_id: number;
        };
        /** Token */
        Token: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Last Used At
             * @description To the nearest hour.
             */
            last_used_at: string | null;
            /** Expires At */
            expires_at: string | null;
        };
        /** TokenRequest */
        TokenRequest: {
            /** Name */
            name: string;
            /**
             * Days
             * @description How long it lasts; until revoked by default.
             */
            days?: number | null;
        };
        /** TrainRequest */
        TrainRequest: {
            /**
             * Method
             * @default auto
             * @enum {string}
             */
            method?: "auto" | "prompt" | "box-guided" | "pnl" | "automatic" | "finder";
            /**
             * Minutes
             * @description Bounds the whole job, scoring included. The default suits the method and the pool.
             */
            minutes?: number | null;
            /**
             * Steps
             * @description So many steps a stage, however long they take: the same labels and seed then give the same model. `minutes` only chooses the network's size.
             */
            steps?: number | null;
            /**
             * Preset
             * @default default
             */
            preset?: string;
            /**
             * Seed
             * @default 0
             */
            seed?: number;
            /**
             * Settings
             * @description Advanced settings, applied on top of the preset.
             * @default {}
             */
            settings?: {
                [key: string]: components["schemas"]["JsonValue"];
            };
        };
        /** Trash */
        Trash: {
            /** Classes */
            classes: components["schemas"]["TrashedClass"][];
            /** Images */
            images: components["schemas"]["TrashedImage"][];
            /**
             * Deletions
             * @description The latest that took several images or sequences at once, newest first.
             */
            deletions: components["schemas"]["Deletion"][];
            /**
             * Last Deleted At
             * @description Pass it as `until` to act only on what is here now.
             */
            last_deleted_at: string | null;
            /** Image Count */
            image_count: number;
            /**
             * Next Cursor
             * @description Pass it as `cursor` for more images.
             */
            next_cursor: number | null;
        };
        /** TrashPolicy */
        TrashPolicy: {
            /**
             * Days
             * @description How long deleted images, classes and projects can be restored.
             */
            days: number;
        };
        /** TrashResult */
        TrashResult: {
            /** Images */
            images: number;
            /** Classes */
            classes: number;
        };
        /** TrashSelection */
        TrashSelection: {
            /**
             * Image Ids
             * @description A frame takes in those that were deleted with it.
             * @default []
             */
            image_ids?: number[];
            /**
             * Class Ids
             * @default []
             */
            class_ids?: number[];
            /**
             * Deleted At
             * @description All the images of one bulk deletion.
             */
            deleted_at?: string | null;
            /**
             * Everything
             * @default false
             */
            everything?: boolean;
            /**
             * Until
             * @description With `everything`: leave what was deleted later.
             */
            until?: string | null;
        };
        /** TrashedClass */
        TrashedClass: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Deleted At
             * Format: date-time
             */
            deleted_at: string;
            /**
             * Erased At
             * Format: date-time
             * @description When it will be erased for good.
             */
            erased_at: string;
            /** Color */
            color: string;
            /** Merged Into */
            merged_into: number | null;
        };
        /**
         * TrashedImage
         * @description An image, or the frames of a sequence that were deleted together: its `id` stands for all of them.
         */
        TrashedImage: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Deleted At
             * Format: date-time
             */
            deleted_at: string;
            /**
             * Erased At
             * Format: date-time
             * @description When it will be erased for good.
             */
            erased_at: string;
            /**
             * Frames
             * @description How many, where they are a sequence's.
             */
            frames: number | null;
        };
        /** TrashedItem */
        TrashedItem: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /**
             * Deleted At
             * Format: date-time
             */
            deleted_at: string;
            /**
             * Erased At
             * Format: date-time
             * @description When it will be erased for good.
             */
            erased_at: string;
        };
        /** Undone */
        Undone: {
            /**
             * Images Removed
             * @description They are in the trash.
             * @default 0
             */
            images_removed?: number;
            /**
             * Labels Reverted
             * @description Images that have their earlier labels again.
             * @default 0
             */
            labels_reverted?: number;
            /**
             * Images Kept
             * @description Images that were worked on since, and stay as they are.
             * @default 0
             */
            images_kept?: number;
            /**
             * Classes Removed
             * @default 0
             */
            classes_removed?: number;
        };
        /** Upload */
        Upload: {
            /**
             * Images
             * @description One, or one a frame of a video or a stack.
             */
            images: components["schemas"]["UploadedImage"][];
        };
        /** UploadedImage */
        UploadedImage: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Sequence Id */
            sequence_id: number | null;
            /**
             * Is New
             * @description False where the project already had this file under this name.
             */
            is_new: boolean;
        };
        /** Version */
        Version: {
            /**
             * Name
             * @description Such as `prompt-3`. It is the version's id in its project.
             */
            name: string;
            /**
             * Method
             * @enum {string}
             */
            method: "prompt" | "box-guided" | "pnl" | "automatic" | "finder";
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Job Id */
            job_id: number | null;
            /** Uploaded */
            uploaded: boolean;
            /**
             * Learnt
             * @description Made as people labelled. Newer ones replace it, unless it was promoted.
             * @default false
             */
            learnt?: boolean;
            /**
             * Pinned
             * @description It was promoted by hand.
             * @default false
             */
            pinned?: boolean;
            /**
             * Unchecked
             * @description It has no score on held-out images that it never saw.
             */
            unchecked: boolean;
            /**
             * Slots
             * @description The slots that it can answer in.
             */
            slots: ("box" | "click" | "automatic")[];
            /** Live Slots */
            live_slots: ("box" | "click" | "automatic")[];
            /**
             * Class Ids
             * @description The project's classes that it knows.
             */
            class_ids: number[];
            /**
             * Masks
             * @description Confirmed masks that it was trained on.
             */
            masks: number;
            /** Masked Images */
            masked_images: number;
            /** Weak Labels */
            weak_labels: number;
            /** Size Bytes */
            size_bytes: number;
            /** @description Through which it sees deep images. */
            window?: components["schemas"]["DisplayWindow"] | null;
            /**
             * Onnx
             * @description It can be downloaded as ONNX.
             */
            onnx: boolean;
            /** Settings */
            settings: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /** Training */
            training: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /**
             * Scores
             * @description In this project. An uploaded version has none.
             */
            scores: components["schemas"]["SlotScore"][];
            /**
             * Scores Elsewhere
             * @description An uploaded version's, in the project that it came from.
             * @default []
             */
            scores_elsewhere?: components["schemas"]["SlotScore"][];
        };
        /** WeightsStatus */
        WeightsStatus: {
            /**
             * State
             * @enum {string}
             */
            state: "ready" | "loading" | "downloading" | "missing";
            /**
             * Done Bytes
             * @default 0
             */
            done_bytes?: number;
            /**
             * Total Bytes
             * @default 0
             */
            total_bytes?: number;
            /**
             * Message
             * @description When the weights are missing, what to do.
             */
            message: string;
        };
        /** WindowSetting */
        WindowSetting: {
            /** @description Null where none is chosen. */
            window: components["schemas"]["DisplayWindow"] | null;
        };
        /**
         * Worker
         * @description A place where one job runs at a time. A worker process has one for each GPU, and some for files.
         */
        Worker: {
            /** Id */
            id: string;
            /** Host */
            host: string;
            /**
             * Lane
             * @enum {string}
             */
            lane: "training" | "files";
            /**
             * Device
             * @description Such as `CPU, 8 cores` or `NVIDIA L4, 23 GB`.
             */
            device: string;
            /**
             * Job Id
             * @description The job that it is running.
             */
            job_id: number | null;
            /**
             * Seen At
             * Format: date-time
             */
            seen_at: string;
        };
        /** Workers */
        Workers: {
            /** Workers */
            workers: components["schemas"]["Worker"][];
            /** Lanes */
            lanes: components["schemas"]["LaneLoad"][];
            /**
             * Queue
             * @description Running and waiting jobs of the caller's projects, oldest first.
             */
            queue: components["schemas"]["Job"][];
            /**
             * Warning
             * @description Set when a lane has no worker: what that means, and the cure.
             */
            warning: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    predict: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["PredictForm"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Predictions"];
                    "image/png": unknown;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    prepare_image: {
        parameters: {
            query?: {
                /** @description JSON `[x0, y0, x1, y1]`, as /predict will get it. */
                view?: string | null;
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_weights: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WeightsStatus"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    fetch_weights: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WeightsStatus"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_annotation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Annotation"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    save_annotation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SaveAnnotation"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Saved"];
                };
            };
            /** @description The image has a newer revision. */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StaleSave"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryItem"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
                revision: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Annotation"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    restore_revision: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
                revision: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RestoreRevision"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Annotation"];
                };
            };
            /** @description The image has a newer revision. */
            409: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StaleSave"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    review_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Review"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImageDetail"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    withdraw_review: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_images: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
                /** @description `doubt` and `dispute` list, highest first, only the doubted and the disputed. */
                order?: "oldest" | "newest" | "name" | "doubt" | "dispute";
                /** @description The previous page's `next_cursor`. */
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImagePage"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    upload_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Body_upload_image"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Upload"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    count_images: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImageCount"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_image_versions: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        [key: string]: number;
                    };
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_cards: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
                /** @description `doubt` and `dispute` list, highest first, only the doubted and the disputed. */
                order?: "oldest" | "newest" | "name" | "doubt" | "dispute";
                /** @description The previous page's `next_cursor`. */
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardPage"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    count_cards: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardCount"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_card_versions: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardVersions"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_contributors: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Contributor"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    act_on_images: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["BulkAction"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BulkResult"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImageDetail"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_neighbours: {
        parameters: {
            query?: {
                state?: components["schemas"]["ImageState"] | null;
                has?: ("masks" | "weak" | "suggestions") | null;
                class_id?: number | null;
                labelled_by?: number | null;
                assignee_id?: number | null;
                min_doubt?: number | null;
                /** @description Only images listed for a second look. */
                disputed?: boolean;
                held_out?: boolean | null;
                /** @description Part of the name, in any case. */
                search?: string;
                /** @description `doubt` and `dispute` list, highest first, only the doubted and the disputed. */
                order?: "oldest" | "newest" | "name" | "doubt" | "dispute";
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Neighbours"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_overlay: {
        parameters: {
            query?: {
                v?: string | null;
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/png": unknown;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    next_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NextRequest"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NextImage"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    clear_skips: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    lease_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Lease"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    release_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_view: {
        parameters: {
            query?: {
                /** @description As in the image's `view_url`: lets a browser keep it. */
                v?: string | null;
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/jpeg": Blob;
                    "image/png": Blob;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_values: {
        parameters: {
            query?: {
                /** @description As in the image's `view_url`: lets a browser keep it. */
                v?: string | null;
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": Blob;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_pixel_size: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Scale"] | null;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_thumbnail: {
        parameters: {
            query?: {
                /** @description As in the image's `view_url`: lets a browser keep it. */
                v?: string | null;
            };
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "image/jpeg": Blob;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_original: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": Blob;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_sequence: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SequenceDetail"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    finish_sequence: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SequenceDetail"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    reopen_sequence: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Reopen"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    propagate: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                image_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Propagate"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    accept_frames: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AcceptFrames"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AcceptedFrames"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    dismiss_frames: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FrameRange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DismissedFrames"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_project_window: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WindowSetting"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    set_project_window: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WindowSetting"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WindowSetting"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_sequence_window: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WindowSetting"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    set_sequence_window: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                sequence_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WindowSetting"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WindowSetting"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_projects: {
        parameters: {
            query?: {
                name?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectOut"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_project: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewProject"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProjectChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_classes: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClassOut"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_class: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewClass"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClassOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_class_usage: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClassUsage"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_class: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                class_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_class: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                class_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ClassChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClassOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    merge_class: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                class_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MergeClass"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_dashboard: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Dashboard"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_class_sizes: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ClassSize"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_trash: {
        parameters: {
            query?: {
                cursor?: number | null;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trash"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    restore_from_trash: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TrashSelection"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrashResult"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    erase_from_trash: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TrashSelection"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrashResult"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_trash_policy: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrashPolicy"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_trashed_projects: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrashedItem"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    restore_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectOut"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    erase_project: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewImport"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_import_files: {
        parameters: {
            query?: {
                /** @description With `auto`, the job tells images from labels. */
                role?: "auto" | "labels";
                /** @description The folder that these files came from. */
                source?: string;
            };
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    files: Blob[];
                };
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceivedFiles"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    discard_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    plan_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImportOptions"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_import_plan: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                job_id: number;
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportPlan"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    start_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImportOptions"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_import_report: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportReport"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    undo_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                import_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Undone"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_export: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ExportOptions"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    download_export: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                job_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": Blob;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_jobs: {
        parameters: {
            query?: {
                kind?: ("train" | "prelabel" | "learn" | "propagate" | "plan" | "import" | "export") | null;
                before?: number | null;
                limit?: number;
                /** @description Add older jobs that still wait or run. */
                all_unfinished?: boolean;
            };
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                job_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    cancel_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                job_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_workers: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workers"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    start_training: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TrainRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    start_prelabel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PrelabelRequest"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_methods: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MethodInfo"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_retraining: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retraining"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    set_retraining: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Retraining"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retraining"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_model_report: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Report"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_models: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Models"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    upload_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": components["schemas"]["Body_upload_model"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Version"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    roll_back_models: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RollBack"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Models"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    prune_models: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PruneRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Pruned"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    promote_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                /** @description A version, or a method for its newest version. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["SlotChoice"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Models"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    delete_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                /** @description A version, or a method for its newest version. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_worst_images: {
        parameters: {
            query?: {
                slot?: ("box" | "click" | "automatic") | null;
                limit?: number;
            };
            header?: never;
            path: {
                project_id: number;
                /** @description A version, or a method for its newest version. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ScoredImage"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    download_model: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                /** @description A version, or a method for its newest version. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": string;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/zip": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    download_model_onnx: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                /** @description A version, or a method for its newest version. */
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": string;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/octet-stream": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_learning: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Learning"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    switch_learning: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LearningSwitch"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Learning"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_learning_effort: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EffortPoint"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    auth_status: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuthStatus"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    describe_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LinkToken"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinkPurpose"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    set_up: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAccount"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    join: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewAccount"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    reset_password: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordReset"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    sign_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignIn"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    sign_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_me: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    change_password: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PasswordChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_users: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_user: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                user_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AccountChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Account"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_reset_link: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                user_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewLink"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_tokens: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Token"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_token: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TokenRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewToken"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    revoke_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                token_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_members: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Member"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    add_member: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewMember"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Member"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    remove_member: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                user_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    update_member: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                project_id: number;
                user_id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RoleChange"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Member"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    list_invitations: {
        parameters: {
            query?: {
                project_id?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Invitation"][];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    create_invitation: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["InvitationRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewLink"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    accept_invitation: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LinkToken"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinkPurpose"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    withdraw_invitation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                invitation_id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    health: {
        parameters: {
            query?: {
                ready?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_readiness: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Readiness"];
                };
            };
            /** @description Service Unavailable */
            503: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Readiness"];
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
    get_metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description Refused: `detail` gives the cause and cure. */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": components["schemas"]["ErrorBody"];
                };
            };
        };
    };
}
